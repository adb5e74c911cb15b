#!/bin/bash
# cloison learn confines every library, with the narrowest shares; runs add up, and the result holds.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

learn() {
    cloison learn -o policy.json "${@:4}" -- ./main "${@:1:3}" >learn.out 2>learn.err
    grep -qx reached learn.out
}

shares_are() {
    check_json policy.json "[.shares[] | select(.subject == \"libone.so\") |
        \"\(.permissions) \(.owner) \(.regions + [.sites[]? | sub(\"[+].*\"; \"\")] | join(\" \"))\"] == $1"
}

check_learning() {
    learn main other read
    check_json policy.json '.compartments | map_values(.confined) == {"libone.so": true, "libtwo.so": true}'
    shares_are '["r main heap other_block"]'
    grep -q 'libone.so may read the heap of main: .* 1 site.*to narrow that' learn.err
    allowed main other read
    stopped 'writing the heap' main other write
    stopped 'reading the heap' main heap read

    cp policy.json first.json
    learn main other read
    cmp first.json policy.json

    learn main other write
    learn main data sys-read
    shares_are '["rw main heap other_block", "rw main data"]'
    allowed main data sys-read
    cloison check --json --policy policy.json >check.json
    check_json check.json '[.exposures[].message | test("may write the data of main: every global")] | any'

    learn two data sys-command
    allowed two data sys-command
    learn main stack sys-nested
    grep -q 'some memory that libone.so hands to the system call setsockopt' learn.err

    protect two private
    mv policy.json start.json
    learn two heap read --policy start.json
    shares_are '["r two heap two_offer"]'
    check_json policy.json '.compartments | keys == ["two"]'
    allowed two heap read
}
sources=trespass link_with=-Wl,--allow-shlib-undefined each_way check_learning
