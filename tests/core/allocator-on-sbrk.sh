#!/bin/bash
# A program's own allocator is not called before the C library is ready, and serves the loader after.
source "$(dirname "$0")/../lib.sh"

cat >allocator.c <<'END'
#include <string.h>
#include <unistd.h>
int calloc_count;
void *malloc(size_t size) {
    size_t *block = sbrk((size + 31) / 16 * 16);
    return block == (void *)-1 ? NULL : (*block = size, block + 2);
}
void free(void *block) {}
void *calloc(size_t count, size_t each) { return calloc_count++, malloc(count * each); }
void *realloc(void *block, size_t size) {
    size_t before = block ? ((size_t *)block)[-2] : 0;
    return memcpy(malloc(size), block, before < size ? before : size);
}
END
cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
extern int calloc_count;
int main(void) {
    int before = calloc_count;
    int is_open = dlopen("libm.so.6", RTLD_NOW) != NULL;
    printf("%d %d %d\n", before, is_open, calloc_count > before);
}
END
gcc -fno-builtin -shared -fPIC -o liballocator.so allocator.c
gcc -fno-builtin -o inside main.c allocator.c
gcc -o beside main.c ./liballocator.so
expect_output '0 1 1' cloison run ./inside
expect_output '0 1 1' cloison run ./beside
