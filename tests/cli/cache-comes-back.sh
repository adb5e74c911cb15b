#!/bin/bash
# A library that was first loaded with no cache is loaded again once there is one.
source "$(dirname "$0")/../lib.sh"

cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>
int main(void)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen("libm.so.6", RTLD_NOW);
        double (*root)(double) = dlsym(library, "sqrt");
        printf("%g", root(4));
        dlclose(library);
        unlink("obstacle");
    }
}
END
gcc -o main main.c
touch obstacle
CLOISON_CACHE=$PWD/obstacle/cache cloison run -- ./main >out
[[ $(<out) == 222 && -d obstacle/cache ]]
