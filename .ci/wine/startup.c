/* The part of Microsoft's static C runtime that Rust's programs and procedural macros link against.
 * Only Visual Studio has the real one. It is compiled three times: with -DPROGRAM, -DLIBRARY, and neither. */

typedef void (*callback)(void);
void run_constructors(void);

#if defined PROGRAM

int main(int count, char **arguments);
void exit(int status);

/* Rust asks Windows for the arguments itself. */
void mainCRTStartup(void) {
    run_constructors();
    exit(main(0, 0));
}

#elif defined LIBRARY

enum { DLL_PROCESS_ATTACH = 1 };

int _DllMainCRTStartup(void *module, unsigned reason, void *reserved) {
    if (reason == DLL_PROCESS_ATTACH) run_constructors();
    return 1;
}

#else

#pragma comment(lib, "ucrtbase.lib")
#pragma comment(lib, "vcruntime140.lib")

/* The linker sorts sections by what follows the `$`, so each pair encloses the program's own entries. */
#define SECTION(name) __attribute__((used, section(name)))
SECTION(".CRT$XCA") const callback constructors_start = 0;
SECTION(".CRT$XCZ") const callback constructors_end = 0;
SECTION(".CRT$XLA") const callback thread_callbacks_start = 0;
SECTION(".CRT$XLZ") const callback thread_callbacks_end = 0;
SECTION(".tls") char thread_data_start;
SECTION(".tls$ZZZ") char thread_data_end;

void run_constructors(void) {
    /* Volatile, since to C the two ends are unrelated objects. */
    const callback *volatile entry = &constructors_start;
    for (; entry != &constructors_end; entry++) {
        if (*entry) (*entry)();
    }
}

unsigned _tls_index;

/* IMAGE_TLS_DIRECTORY64. */
const struct {
    const void *data_start, *data_end, *index, *callbacks;
    unsigned zero_fill, characteristics;
} _tls_used = {&thread_data_start, &thread_data_end, &_tls_index, &thread_callbacks_start + 1, 0, 0};

/* These two are referred to and never read. The second is the vtable of `type_info`, which a panic names. */
int _fltused;
const void *type_info_vtable[1] __asm__("??_7type_info@@6B@");

/* Touches each page of a new frame of %rax bytes, in order, and keeps every register. */
__attribute__((naked)) void __chkstk(void) {
    __asm__("push %rcx\n"
            "push %rdx\n"
            "mov %rsp, %rcx\n"
            "mov %rsp, %rdx\n"
            "sub %rax, %rdx\n"
            "1: sub $4096, %rcx\n"
            "testb $0, (%rcx)\n"
            "cmp %rdx, %rcx\n"
            "ja 1b\n"
            "pop %rdx\n"
            "pop %rcx\n"
            "ret");
}

#endif
