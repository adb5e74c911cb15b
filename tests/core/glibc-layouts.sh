#!/bin/bash
# The bounds that the runtime takes for glibc's private structures hold on this glibc.
source "$(dirname "$0")/../lib.sh"

grep -rhE '^#define (THREAD_CONTROL|LINK_MAP)_BYTES ' "$ROOT/rtld" >bounds.h
gcc -shared -xc /dev/null -o empty.so
gcc -D_GNU_SOURCE -I"$ROOT" -xc - -o main <<'END'
#include "bounds.h"
#include "tests/support/harness.h"
#include <link.h>

int main(void)
{
    const uint32_t *thread_bytes = dlvsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread", "GLIBC_PRIVATE");
    /* The list of an object's names follows its link map, in one block. */
    const struct link_map *map = dlopen("./empty.so", RTLD_NOW);
    const char *const *after_public = (const char *const *)(map + 1);
    CHECK(thread_bytes && after_public[0] == (const char *)map);
    size_t map_bytes = (size_t)(after_public[2] - (const char *)map);
    printf("struct pthread: %u bytes; struct link_map: at most %zu\n", *thread_bytes, map_bytes);
    fflush(stdout);
    CHECK(*thread_bytes <= THREAD_CONTROL_BYTES);
    CHECK(map_bytes > sizeof *map && map_bytes <= LINK_MAP_BYTES);
}
END
./main
