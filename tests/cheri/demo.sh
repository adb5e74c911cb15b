#!/bin/bash
# The demo does what its page says.
source "$(dirname "$0")/cheri.sh"

OUTPUT='capabilities is signed 574
keep is signed 28838
libraries is signed 3145
apart is signed 39828
longjmp came back through libtext.so with 6
uses of the key: 4'

check() {
    local demo=(--policy "$ROOT/examples/cheri/policy.json" "$BUILD/examples/cheri/$target/demo")
    passes "${demo[@]}"
    prints "$OUTPUT"
    faults bounds libtext.so:checksum "${demo[@]}" overread
    faults bounds libtext.so "${demo[@]}" stack
    forbids 'executing vault_export_key from libtext.so' "${demo[@]}" import
    faults permission libtext.so "${demo[@]}" variable
    forbids 'the direct system call exit_group from libtext.so' "${demo[@]}" syscall
    stops "$ABORTED" 'double free' "${demo[@]}" double-free
    [[ $target != riscv ]] || stops "$ABORTED" 'use after free' --heap colored "${demo[@]}" use-after-free
}

on_each_target check
