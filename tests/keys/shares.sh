#!/bin/bash
# A share grants just its permissions, regions and sites, and a report prints the one that is missing.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_shares() {
    protect one confined "$(share one r main data)"
    allowed main data read
    allowed main data sys-write
    stopped 'writing the data' main data write
    stopped 'reading the heap' main heap read
    stopped 'reading the data of libtwo' two data read

    protect one confined "$(share one rw main heap other_block)"
    allowed main other write
    stopped 'reading the heap' main heap read
    grep -Eq 'bytes into a block of 16, allocated at main\+0x[0-9a-f]+; .* one_trespass' failure.err
    grep -q 'chain of calls: .*main -> one$' failure.err
    protect one confined "$(sed -n 's/.*would let it pass: //p' failure.err)"
    allowed main heap read
    stopped 'reading the heap' main other read
    stopped 'reading the heap' main mapping read
    grep -Eq 'in a mapping made at main\+0x' failure.err
    protect one confined "$(sed -n 's/.*would let it pass: //p' failure.err)"
    allowed main mapping read
    stopped 'reading the heap' main heap read

    protect two private "$(share 'libone.so' rw two stack)"
    allowed two stack write
    stopped 'reading the data' two data read
    grep -q '0 bytes into global' failure.err

    protect one confined
    run_with=--audit guarded main heap write >audit.out 2>audit.err
    grep -qx reached audit.out
    (($(grep -c 'policy forbids writing the heap.*let pass' audit.err) == 1))
}
sources=trespass link_with=-Wl,--allow-shlib-undefined each_way check_shares

# The rule is still JSON, and matches the name as it is.
cd lazy
cp main $'odd "na\\me" [*\xff'
protect one confined
expect_failure 'would let it pass' cloison run --policy policy.json -- ./odd* main data read
protect one confined "$(sed -n 's/.*would let it pass: //p' failure.err)"
expect_output reached cloison run --policy policy.json -- ./odd* main data read
