typedef struct { int a; } __attribute__((aligned(16))) wide_t;
typedef struct point_s { int x, y; } point, point_too;
typedef struct point_s loose_point __attribute__((aligned(2)));
union number { int whole; float part; };
typedef union __attribute__((transparent_union)) { int *i; float *f; } any_pointer;
struct hidden;
struct mixed { _Complex float z; long double big; short grid[2][3]; struct hidden *inside; };
struct links { struct point_s *at; unsigned on : 3; };
struct blob { int private_part; };
enum level { LOW = -1, HIGH = 1 };
typedef int count_t;

extern int total;
extern __thread int per_thread;
int now(void);
#define NOW now()
#define ORIGIN { 0, 0 }
#define SCALE 0.5

int old_style();
void take(any_pointer, union number, enum level);
_Noreturn void stop(void);
void move(point *, struct links *);
