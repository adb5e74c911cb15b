#!/bin/bash
# A learned policy covers the other handlers of a table, in a program at a fixed address too; a callback that is passed on the stack; and the random devices.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_tables() {
    strip main
    cloison learn -o policy.json ./main plain >/dev/null
    for input in comment error random; do
        allowed "$input"
    done
    stopped 'executing main[+]0x.* from libone.so' hostile
    stopped 'reading the path /dev/zero' zero

    # With no paths to limit it, opening would reach any file.
    echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}},
           "syscalls": [{"subject": "one", "allow": ["openat"]}]}' >start.json
    rm policy.json
    cloison learn --policy start.json -o policy.json ./main plain >/dev/null
    stopped 'executing open' zero
}
ways='lazy clang' each_way check_tables
