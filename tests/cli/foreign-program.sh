#!/bin/bash
# A program for another processor, word size or C library is refused.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

CLASS=4 MACHINE=18
cp /bin/echo for-arm
change_bytes for-arm $MACHINE '\xb7'
expect_refusal 126 for-arm cloison run ./for-arm ran

echo '.globl _start; _start: hlt' | as --32 -o narrow.o
ld -m elf_i386 narrow.o -o narrow
expect_refusal 126 narrow cloison run ./narrow
cp /bin/echo wrong-class
change_bytes wrong-class $CLASS '\x01'
expect_refusal 126 wrong-class cloison run ./wrong-class ran

# This loader ignores Cloison's runtime, as that of another C library would.
echo 'int puts(const char *); int main(void) { puts("ran"); }' >hello.c
gcc -static-pie hello.c -o ld-other.so.1
gcc hello.c "-Wl,--dynamic-linker=$PWD/ld-other.so.1" -o other-loader
expect_refusal 126 'other-loader|ld-other' cloison run ./other-loader
