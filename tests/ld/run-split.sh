#!/bin/bash
# Under Cloison, calls to hidden and static functions cross in a stripped file, and keep the
# registers that the compiler counted on.
source "$(dirname "$0")/linker.sh"

compile one.c -O2 -ffunction-sections -fvisibility=hidden <<'EOF'
__attribute__((noinline)) static long two_step(long x) { return x * x + 1; }
long one(long a, long b, long c, long d, long e, long f)
{
    for (int i = 0; i < 5; i++)
        a = two_step(a) % 1000 + b * i + c - d * i + (e ^ i) + f;
    return a;
}
EOF
compile main.c <<<'long one(long, long, long, long, long, long); int printf(const char *, ...);
    int main(void) { printf("%ld\n", one(1, 2, 3, 4, 5, 6)); }'
policy '{"compartments": {"main": {"files": ["main.o"]}, "one": {"symbols": ["one"]},
    "two": {"symbols": ["two_*"]}}}'
link main.o one.o
strip out
same_as_native ./out
check_crossings stats.json main-one=1 one-two=5
