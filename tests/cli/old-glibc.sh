#!/bin/bash
# A C library from before 2.34, whose threads are another library's, is refused for that reason.
source "$(dirname "$0")/../lib.sh"

gcc -shared -nostdlib -Wl,-soname,libc.so.6 -xc - -o old.so <<<'void __libc_early_init(void) {}'
gcc -D_GNU_SOURCE -xc - -o main <<'END'
#include <dlfcn.h>
int main(void) { return !dlopen("./old.so", RTLD_NOW); }
END
./main
expect_refusal 125 'old.so.*glibc is too old.*2\.34' cloison run ./main
