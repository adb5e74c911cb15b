#!/bin/bash
# A hidden function that another compartment calls is an entry; one called only from its own is not.
source "$(dirname "$0")/linker.sh"

compile a.c -fvisibility=hidden -ffunction-sections -fno-inline <<'EOF'
int inner(int x) { return x + 1; }
int outer(int x) { return 2 * inner(x); }
int also_inside(int x) { return 3 * outer(x); }
EOF
compile b.c <<<'int outer(int); int api(int x) { return outer(x) + 1; }'
by_file a b
link -shared a.o b.o
owns a inner outer also_inside
owns b api
embeds 'function outer a entry' 'reference b executes a outer'
lacks 'function inner .*'
lacks 'reference a .*'
objdump -d -j .text.b out >code
grep -q 'call.*<outer>' code || fail "the call is not direct"
