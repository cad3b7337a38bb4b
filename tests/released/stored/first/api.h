typedef enum { API_IDLE, API_BUSY = 300 } api_state;
typedef struct api_point { short x, y; } api_point;
struct api_handle;

typedef struct api_event_s {
    unsigned long serial;
    api_state type;
    unsigned urgent : 1, level : 3;
    union { double ratio; api_point corners[2]; };
    struct api_handle *source;
    void (*done)(int);
#ifdef API_WIDE
    long long stamp;
#endif
    char name[];
} api_event;

#pragma pack(push, 2)
struct api_wire { char tag; int length; };
#pragma pack(pop)
