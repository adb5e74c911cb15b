#!/bin/bash
# Splitting one file by symbols: static functions and data, literals, jump tables and cold parts.
source "$(dirname "$0")/linker.sh"

cat >all.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
static volatile int key_low, key_high;
__attribute__((noinline)) static int key_mix(int x)
{
    switch (x) {
    case 0: return puts("zero");
    case 1: return key_low;
    case 2: return key_high + 3;
    case 3: return key_low * key_high;
    case 4: return key_high - 9;
    case 5: abort();
    }
    return 0;
}
int main(int argc, char **argv)
{
    key_high = 39;
    printf("%d\n", key_mix(argc + 1));
}
EOF
gcc -O2 -c all.c
policy '{"compartments": {"vault": {"symbols": ["key_*"]}}}'
link all.o
prints 42 ./out
owns vault key_mix key_mix.cold key_low
owns default main
embeds 'function key_mix vault entry same-object'
# The store's immediate operand makes its relocation point at the variable before.
embeds 'reference default accesses vault key_high'
lacks 'reference default accesses vault key_low'

gcc -O2 -ffunction-sections -fdata-sections -c all.c
policy '{"compartments": {"vault": {"symbols": ["key_mix", "key_low"]}}, "acls": [
    {"subject": "vault", "permissions": "x", "symbols": ["puts", "abort", "key_high"]}]}'
link all.o -Wl,--no-compartment-inference
prints 42 ./out
owns vault key_mix.cold

# Literals that both sides use belong to neither.
compile words.c -ffunction-sections -fno-data-sections <<<'double left(double x) { return x * 1.5; }
    double right(double x) { return x * 2.5; }'
policy '{"compartments": {"l": {"symbols": ["left"]}},
    "acls": [{"subject": "l", "permissions": "x", "symbols": ["nothing"]}]}'
link -shared words.o
embeds 'range shared rodata .*'
