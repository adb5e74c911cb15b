#!/bin/bash
# The analysis reads the same unwind rows as libdw, and the same instructions in bulk as one by one.
source "$(dirname "$0")/../lib.sh"

cc -O1 -D_GNU_SOURCE -I"$ROOT" -I"$ROOT/base/x86_64" -I"$ROOT/formats/x86_64" -o compare \
    "$HERE/analysis-agrees.c" "$BUILD/obj/libtools.a" -ldw -lelf -lZydis -lcjson

# The rules that compilers seldom write, and bytes that are no code.
rules=('0x11,3,2' '0x2f,12,3' '0x05,13,4' '0x06,13' '0x09,14,0' '0x08,14' '0x14,15,2' '0x15,15,0x7e'
    '0x07,15' '0x12,6,0x7c' '0x13,0x7a' '0x2e,16' '0x0a,0x0d,7' '0x0a,0x07,16' '0x0b' '0x0b'
    '0x05,40,2' '0x10,3,2,0x76,0x78' '0x16,12,2,0x77,8' '0x0f,3,0x76,0x70,6' '0x0f,2,0x77,8'
    '0x0c,7,0x88,0x10')
cat >rare.s <<END
    .globl rare
rare:
    .cfi_startproc
    .cfi_personality 0x1b, rare
    .cfi_lsda 0x1b, rare
$(printf '    nop\n    .cfi_escape %s\n' "${rules[@]}")
    .skip 200, 0x90
    .cfi_def_cfa_offset 16
    .skip 1000, 0x90
    .cfi_def_cfa_offset 24
    .skip 70000, 0x90
    .cfi_def_cfa_offset 8
    ret
    .cfi_endproc
    .incbin "noise"
    .section .note.GNU-stack, "", @progbits
END
python3 -c 'import random, sys; sys.stdout.buffer.write(random.Random(1).randbytes(100000))' >noise
cc -shared -Wl,-Bsymbolic -o rare.so rare.s
./compare rare.so "$(cc -print-file-name=libc.so.6)" "$(cc -print-file-name=libmvec.so.1)" \
    "$(c++ -print-file-name=libstdc++.so.6)"
