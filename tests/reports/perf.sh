#!/bin/bash
# `perf record --call-graph dwarf` follows a sample's stack through crossings, to main.
source "$(dirname "$0")/../lib.sh"

need sampling
need one-machine

# stacks COMMAND...: the test's own functions in each sample of two_spin, with a line for each kind.
stacks() {
    perf record --no-buildid-cache --quiet -e cpu-clock:u -F 500 --call-graph dwarf -o data -- "$@"
    perf script -i data -F ip,sym --no-inline | awk -v RS= '$2 == "two_spin" {
        for (i = 2; i <= NF; i += 2) if ($i ~ /^(two_spin|middle|one_outer|main)$/) printf "%s ", $i
        print "" }' | sort -u
}

check_stacks() {
    local found
    cloison run ./main
    found=$(stacks sh -c 'cloison run ./main; true' 2>messages)
    [[ $found == 'two_spin middle one_outer main ' ]] || fail "the stacks are: $found"
    grep -q '^cloison: .*--profile' messages
}
ways='lazy fixed' each_way check_stacks

# No other use of perf changes how the program runs.
cd lazy
perf record --no-buildid-cache --quiet -e cpu-clock:u -g -o data -- cloison run ./main separate
expect_failure 'false: stacks_are_separate' cloison run --profile ./main separate

# A confined library keeps its stack.
has keys || exit 0
echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}}' >policy.json
cloison run --profile --policy policy.json ./main separate
