#!/bin/bash
# An ACL on the compartment that takes the rest needs no grant for what the start-up files use.
source "$(dirname "$0")/linker.sh"

compile main.c <<<'int main(void) { return 0; }'
compile other.c <<<'int system(const char *); int other(void) { return system(""); }'
policy '{"compartments": {"core": {"default": true}},
    "acls": [{"subject": "core", "permissions": "x", "symbols": ["free"]}]}'
for flags in -pie -no-pie -Ofast; do
    for driver in gcc clang; do
        link $flags main.o
        owns core main
        cloison run ./out
    done
done
link -shared main.o
refused 'policy forbids' main.o other.o
errors 1 'executing system from compartment core'
