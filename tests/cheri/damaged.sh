#!/bin/bash
# A broken file is refused with the cause, and no relocation gets more than its file has.
source "$(dirname "$0")/cheri.sh"

# edit CHANGE FILE: on a fresh copy of every file.
edit() {
    cp "$BUILD/examples/cheri/$target"/* .
    cp original.so libown.so
    python3 "$HERE/edit.py" "$@"
}

# is_refused CHANGE CAUSE
is_refused() {
    edit "$1" libtext.so
    stops 125 "^cloison: .*libtext.so: .*$2" ./demo
    prints ''
}

check() {
    link_purecap libown.so "$SOURCE"
    link_purecap main -DIS_PROGRAM "$SOURCE" libown.so
    cp libown.so original.so
    is_refused huge-thread-storage 'its thread-local storage is damaged'
    is_refused nameless-part 'a compartment has no name'
    is_refused wide-code 'lies in two compartments'
    is_refused scattered 'the code bounds of libtext.so would reach into another compartment'
    is_refused slot-in-code 'the relocation at 0x100 .* is outside the writable segments'
    is_refused unaligned-slot 'is not aligned'
    is_refused unknown-type '\(type 12345\) is of a type that is not supported'
    edit variable-outside libown.so
    stops 125 'libown.so: unnamed data at 0x2000 does not lie in one compartment' ./main
    edit variable-in-code libown.so
    faults permission libown.so ./main

    edit resolvers libown.so
    run ./main
    ((status == 9)) || fail "status $status from an indirect function: $(cat err)"

    # What older linkers write.
    edit no-code-bounds libtext.so
    passes ./demo
    [[ $target == morello ]] || return 0
    edit unmarked-functions demo
    passes --stats stats.json ./demo
    jq -e 'any(.edges[]; .caller == "libtext.so" and .callee == "demo")' stats.json >/dev/null ||
        fail "a callback ran with no crossing"
}

on_each_target check
