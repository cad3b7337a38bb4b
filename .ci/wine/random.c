/* Rust's standard library imports ProcessPrng, which wine 8 lacks. */

#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(void *buffer, SIZE_T size) {
    return RtlGenRandom(buffer, (ULONG)size);
}
