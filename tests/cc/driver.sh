#!/bin/bash
# cloison-cc takes cc's options, serves configure and CMake, and names what it cannot compile.
source "$(dirname "$0")/cc.sh"

cat >twice.c <<'EOF2'
#include "twice.h"
int calls;
int twice(int (*function)(int), int value) { return calls++, function(function(value)); }
EOF2
echo 'extern int calls; int twice(int (*function)(int), int value);' >twice.h
cat >main.c <<'EOF2'
#include <stdio.h>
#include <twice.h>
static int add(int value) { return value + STEP; }
int main(void) { int sum = twice(add, 1); printf("%d %d %zu\n", sum, calls, sizeof(void *)); }
EOF2

# refuses_source PATTERN TEXT
refuses_source() {
    echo "$2" >bad.c
    refuses "$1" -c bad.c
}

options() {
    cp ../*.[ch] .
    compile -O1 -g -fPIC -MMD -c twice.c
    grep -q '^twice.o: twice.c twice.h' twice.d
    compile -shared -Wl,-soname,libtwice.so.1 -o libtwice.so.1 twice.o
    ln -s libtwice.so.1 libtwice.so
    compile -I . -D STEP=3 -std=c99 -pedantic -Werror -Os -S main.c
    compile main.s -L. -ltwice -lm
    passes --trace trace ./a.out
    prints '7 1 16'
    grep -q 'libtwice.so.1.*a.out' trace || fail "the callback did not cross"
    ar rc libstatic.a twice.o
    compile -I. -DSTEP=1 -x c - -x none libstatic.a -o main <main.c
    passes ./main
    prints '3 1 16'
    [[ $(echo __CHERI_PURE_CAPABILITY__ | compile -E -P -) == 2 ]]

    printf '%s\r\n' '-Og -I . "-DSTEP=1 + 1"' '-MMD main.c -static -L. -lstatic -Wl,-lm' >options
    compile @options -o whole
    passes ./whole
    prints '5 1 16'
    grep -q '^whole: main.c .*twice.h' whole.d
    compile -r -o joined.o main.s twice.o
    compile -o main joined.o
    passes ./main
    prints '7 1 16'
    printf '#include <math.h>\nint f(double x) { return isnan(x); }\n' >old.c
    compile -std=c89 -pedantic -Werror -c old.c
    : >empty.S
    compile -MMD -c empty.S
    grep -q '^empty.o: empty.S' empty.d

    refuses 'undefined symbol: twice' -I. -DSTEP=1 main.c
    refuses 'unable to find library -ltwice' -static -I. -DSTEP=1 main.c -L. -ltwice
    refuses "unknown argument: '-fno-such-thing'" -c -fno-such-thing twice.c
    refuses 'twice.h: headers cannot be precompiled' -c twice.h
    refuses '-fsanitize=address is not supported' -fsanitize=address main.c
    ! compile -c main.c -o main.c 2>err || fail "it wrote over its input"
    says 'it is an input'
    refuses_source "^bad.c:1:16: error: cloison-cc cannot compile inline assembly, in 'f'" 'void f(void) { __asm__("nop"); }'
    refuses_source 'a vector type' 'typedef int v __attribute__((vector_size(16))); void f(v *a) { *a += *a; }'
    refuses_source "the attribute 'section', in 'x'" 'int x __attribute__((section("mine")));'
    refuses_source 'compile __builtin_return_address' 'void *f(void) { return __builtin_return_address(0); }'
    refuses_source 'an output that is not also an input' 'int f(void) { int x; __asm__("" : "=r"(x)); return x; }'
    refuses_source 'not aligned to 16 bytes' 'struct __attribute__((packed)) { char c, *p; } x = {0, ""};'
}

on_each_target options
expect_status 1 'the targets are morello and riscv' cloison-cc --target=x86_64 main.c

cat >CMakeLists.txt <<'EOF2'
cmake_minimum_required(VERSION 3.13)
project(twice C)
add_library(twice SHARED twice.c)
add_executable(main main.c)
target_compile_definitions(main PRIVATE STEP=${CMAKE_SIZEOF_VOID_P})
target_include_directories(main PRIVATE .)
target_link_libraries(main twice)
EOF2
unset MAKEFLAGS
CC='cloison-cc --target=morello' cmake -B made -DCMAKE_SYSTEM_NAME=Linux >&2
cmake --build made >&2
target=morello passes made/main
prints '33 1 16'

cat >configure.ac <<'EOF2'
AC_INIT([twice], [1])
AC_PROG_CC
AC_CHECK_FUNCS([strdup no_such_function])
AC_CHECK_SIZEOF([uintptr_t])
AC_OUTPUT
EOF2
autoconf
./configure --host=riscv64-linux-musl CC='cloison-cc --target=riscv' >found
for answer in 'strdup... yes' 'no_such_function... no' 'uintptr_t... 16'; do
    grep -qF "$answer" found || fail "configure did not find '$answer': $(cat found)"
done
