/* A mock of pkg-config, for which every library has its headers in C:/mixed and needs no flag. */

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "--variable=includedir") == 0) puts("C:/mixed");
    return 0;
}
