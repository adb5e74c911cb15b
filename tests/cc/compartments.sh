#!/bin/bash
# A link's policy splits the output by files, and its rules hold with no --policy.
source "$(dirname "$0")/cc.sh"

cat >codec.c <<'EOF2'
#include <stdarg.h>
#include <stdio.h>
extern int level, secret;
int decode(int a, int b, int c, int d, int e, int f, int g, int h, int ninth, ...)
{
    va_list list;
    va_start(list, ninth);
    if (a == 2)
        fopen("main", "r");
    if (a == 3)
        level = 0;
    return level + ninth + *va_arg(list, int *);
}
EOF2
cat >main.c <<'EOF2'
#include <stdio.h>
int level = 100;
int decode(int a, int b, int c, int d, int e, int f, int g, int h, int ninth, ...);
int main(int count, char **arguments) { printf("%d\n", decode(count, 0, 0, 0, 0, 0, 0, 0, 20, &(int){3})); }
EOF2

check() {
    compile -O2 -c ../codec.c
    ar rc libcodec.a codec.o
    policy '{"compartments": {"codec": {"files": ["libcodec.a:*"]}},
        "acls": [{"subject": "codec", "permissions": "r", "symbols": ["level"]}]}'
    compile -o main ../main.c libcodec.a -Wl,--compartment-policy=policy.json
    passes --trace trace ./main
    prints 123
    grep -q 'main:codec.*decode' trace || fail "the call did not cross: $(cat trace)"
    stops "$ABORTED" 'policy forbids executing fopen from main:codec' ./main open
    faults permission main:codec ./main write level
    ! cloison check ./main >report 2>&1 || fail "cloison check saw no denial"
    grep -q fopen report

    local link=(../main.c libcodec.a '-Wl,--compartment-policy=policy.json')
    policy '{"compartments": {"codec": {"files": ["decoder.o"]}}}'
    refuses 'policy.json:1:.*compartment codec is empty' "${link[@]}"
    compile -o whole "${link[@]}" -Wl,--allow-empty-compartments
    policy '{"compartments": {"codec": {"symbols": ["decode"]}}}'
    refuses 'places "files", and not "symbols"' "${link[@]}"
    policy '{"compartments": {"codec": {"files": ["codec.o"], "confined": true}}}'
    refuses '"confined" cannot be enforced' "${link[@]}"
    policy '{"syscalls": [{"subject": "*", "allow": ["write"]}]}'
    refuses 'give this rule to .cloison run --policy' "${link[@]}"
}

on_each_target check
