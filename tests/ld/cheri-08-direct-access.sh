#!/bin/bash
# A PC-relative address of another compartment's function is fine, since the gate is at its entry.
# A jump past the entry is not.
source "$(dirname "$0")/linker.sh"

compile a.s <<'EOF'
    .globl address
    .type address, @function
address:
    lea target(%rip), %rax
    ret
EOF
compile b.s <<'EOF'
    .globl target
    .hidden target
    .type target, @function
target:
    xor %eax, %eax
    ret
    .size target, . - target
EOF
by_file a b
link -shared a.o b.o
embeds 'function target b entry taken'

compile a.s <<<'.globl sneak; sneak: jmp target + 2'
refused 'target in compartment b is directly accessed by sneak in compartment a' -shared a.o b.o

compile halves.s <<'EOF'
    .section .text.left, "ax"
left:
    jmp .Linside
    .section .text.right, "ax"
right:
    nop
.Linside:
    ret
EOF
policy '{"compartments": {"a": {"symbols": ["left"]}, "b": {"symbols": ["right"]}}}'
refused '.text.right\) in compartment b is directly accessed by .*left\) in compartment a' \
    -shared halves.o
