#!/bin/bash
# A call that no run has made gets what its caller makes for it, as far as the library's code uses that, and nothing older.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_locals() {
    cloison learn -o policy.json ./main plain >/dev/null
    for input in palette comment text cookie interlaced; do
        allowed "$input"
    done
    check_json policy.json '[.shares[].frames[]?] | index("keep") | not'
    REWIND=yes stopped 'writing the stack of main' plain
    for aim in text cookie; do
        AIM=$aim stopped 'writing the stack of main' "$aim"
    done
    for aim in older oldest; do
        AIM=$aim stopped 'writing the stack of main' plain
    done
    AIM=library stopped 'writing the stack of libtwo.so' plain
    AIM=earlier stopped 'writing the heap of main' plain

    cp policy.json first.json
    cloison learn -o policy.json ./main plain >/dev/null
    diff first.json policy.json
}
ways='lazy fixed' each_way check_locals
