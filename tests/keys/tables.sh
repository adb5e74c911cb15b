#!/bin/bash
# A system call or a function that its table lacks gets no rights.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

table=$ROOT/base/x86_64/syscalls.txt
mapfile -t unknown < <(seq 0 559 | grep -vxFf <(cut -d ' ' -f 1 "$table"))
mapfile -t undoing < <(awk '$3 == "undoes" && $1 ~ /^[0-9]/ { print $1 }' "$table")

check_tables() {
    protect one confined
    [[ $(guarded numbers "${unknown[@]}" 0x40000027 0x100000027 -1 2>messages) == reached ]]
    (($(grep -c 'from one: Cloison does not know it' messages) == ${#unknown[@]} + 3))
    [[ $(guarded numbers "${undoing[@]}" 2>messages) == reached ]]
    (($(grep -c 'from one: it would undo the policy' messages) == ${#undoing[@]}))
    grep -q 'the system call mseal' messages
    expect_output '39 reached' guarded numbers 39

    ! grep -qw ether_aton_r "$ROOT/policy/functions.txt" || fail "choose a function that the table lacks"
    stopped 'changing a pointer that the C runtime follows' function
}
each_way check_tables
