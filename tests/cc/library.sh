#!/bin/bash
# musl gives glibc's results on files, arguments, input, jumps and signals.
source "$(dirname "$0")/cc.sh"

# On QEMU a program has neither files nor input.
unset CHERI_QEMU

gcc -o native "$SOURCE"
printf 'one\ntwo\n' | ./native -a -b word >expected

check() {
    compile -O2 -o main "$SOURCE"
    printf 'one\ntwo\n' >input
    passes ./main -a -b word < <(cat input)
    diff ../expected out >&2
}

on_each_target check
