#include <stddef.h>
#include <stdint.h>

#define API_VERSION 0x0102
#define API_NAME "api \"two\""
#define API_SCALE 0.5
#define API_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef enum { API_MODE_READ = 1, API_MODE_WRITE = 2 } api_mode;
typedef unsigned long api_count;
typedef struct api_session api_session;
typedef void (*api_notify)(api_session *session, int32_t code, void *context);

struct api_range { size_t from, to; };
typedef struct api_options {
    api_mode type;
    struct api_range range;
    api_notify notify;
    struct api_options *next;
    unsigned verbose : 1;
    char label[12];
} api_options;
struct api_legacy { int32_t id; int32_t grown; };

extern const char *const api_build;
api_session *api_open(const api_options *options);
api_count api_read(api_session *session, void *into, size_t length);
int api_log(const char *format, ...);
struct api_range api_extent(const api_session *session);
void api_close(api_session *session);
int api_old(long handle);
