#!/bin/bash
# What the heap cannot cover is refused.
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
    expect_refusal 125 "${pair#*:} brings its own allocator \(malloc\), which --heap cannot" \
        colored "./${pair%:*}"
done
LD_PRELOAD=libc.so.6 expect_output '' colored ./linked
echo 'void *dlmopen(long, char *, int); int main() { return !dlmopen(-1, "./liballocator.so", 1); }' |
    gcc -o apart -x c -
expect_refusal 125 'liballocator.so brings its own allocator' quarantine ./apart
echo 'void je_mallocx(void) {} int main() {}' | gcc -rdynamic -o inside -x c -
expect_refusal 125 'inside brings its own allocator \(je_mallocx\)' quarantine ./inside
for kind in address:asan leak:lsan thread:tsan; do
    gcc -fsanitize="${kind%:*}" -o sanitized main.c
    expect_refusal 125 "lib${kind#*:}.so.* brings its own allocator" quarantine ./sanitized
done
gcc -fsanitize=undefined -o sanitized main.c
expect_output '' quarantine ./sanitized
expect_output '' colored ./plain
expect_failure 'statically linked' colored ./static
for count in '' 12 2k -5000 99999999999; do
    CLOISON_HEAP_COLORS=$count expect_refusal 125 'must be a number' colored echo ran
done
