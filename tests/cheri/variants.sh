#!/bin/bash
# A file of another pure-capability ABI is refused by name, before its libraries are looked for.
source "$(dirname "$0")/cheri.sh"

# edit CHANGE...: on a fresh copy of the demo.
edit() {
    cp "$BUILD/examples/cheri/$target"/* .
    python3 "$HERE/edit.py" "$1" demo "${@:2}"
}

# is_refused CAUSE CHANGE...
is_refused() {
    edit "${@:2}"
    stops 125 "^cloison: ./demo: .*$1" ./demo
}

# runs CHANGE...
runs() {
    edit "$@"
    passes ./demo
}

check() {
    runs note CHERI 0 0
    runs note CHERI 1 1
    runs note FreeBSD 0 2
    is_refused 'the PLT ABI' note CHERI 0 1
    is_refused 'the function-descriptor ABI' note CHERI 0 2
    rm libtext.so
    stops 125 'the function-descriptor ABI' ./demo
    is_refused 'NT_CHERI_GLOBALS_ABI note names an unknown ABI' note CHERI 0 3
    is_refused 'NT_CHERI_TLS_ABI note names an unknown ABI' note CHERI 1 2
    is_refused 'its notes are damaged' short-note
    is_refused 'the TGOT ABI' segment-type 0x64348451
    if [[ $target == morello ]]; then
        runs note CHERI 0x80000000 0
        runs note CHERI 1 0x80000000
        is_refused "Morello's benchmark ABI" note CHERI 0x80000000 1
        is_refused 'is R_MORELLO_TLS_TGOTREL64, which belongs to the TGOT ABI' first-type 0xe80b
    else
        is_refused 'a CHERI note in it names an unknown ABI' note CHERI 0x80000000 0
        runs attributes rv64i2p1_xcheri0p0
        is_refused 'it is for Zcheripurecap' attributes rv64i2p1_zcheripurecap0p9
        is_refused 'is R_RISCV_CHERI_RELATIVE, which is for Zcheripurecap' first-type 255
        is_refused 'not for capability mode' flags 0x10000
        is_refused 'for 16 registers' flags 0x30008
    fi
}

on_each_target check
