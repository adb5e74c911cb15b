#!/bin/bash
# What the heap cannot cover is said, or refused.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

cat >allocator.c <<'END'
void *__libc_malloc(unsigned long size);
void *malloc(unsigned long size) { return __libc_malloc(size); }
END
echo 'void *malloc(unsigned long); void *(*volatile f)(); int main() { f = malloc; return !f(1); }' >main.c
gcc -shared -fPIC -o liballocator.so allocator.c
gcc -o own main.c allocator.c
gcc -o linked main.c ./liballocator.so
gcc -o plain main.c -fno-pie -no-pie
gcc -o static main.c -static

for pair in own:own linked:liballocator.so; do
    colored "./${pair%:*}" 2>messages
    grep -qx "cloison: --heap: ${pair#*:} brings its own allocator, .* not covered" messages
done
expect_output '' colored ./plain
expect_failure 'statically linked' colored ./static
for count in '' 12 2k -5000 99999999999; do
    CLOISON_HEAP_COLORS=$count expect_refusal 125 'must be a number' colored echo ran
done
