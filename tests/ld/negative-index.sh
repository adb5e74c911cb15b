#!/bin/bash
# An address just before a compartment's first constant is still that compartment's.
source "$(dirname "$0")/linker.sh"

compile a.c <<<'int data; int *const a_table[] = {&data};'
compile b.s <<'EOF'
    .section .data.rel.ro, "aw"
b_table:
    .quad 1, 2
    .text
    .globl b
b:
    lea b_table-8(%rip), %rax
    ret
EOF
by_file a b -- '{"subject": "b", "permissions": "x", "symbols": ["nothing"]}'
link -shared a.o b.o
owns b b_table
lacks 'reference b .*'
