#!/bin/bash
# --why, the totals, budgets, --diff and the page each say what the hardware allows, beside what
# pointers give. Confining a library never makes its total grow.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

sources=keys build_way lazy

one='"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}'
share() {
    echo "{\"subject\": \"one\", \"permissions\": \"$1\", \"owner\": \"$2\", \"regions\": [$3]}"
}
all='"stack", "data", "heap"'
echo "{$one}" >confined.json
echo "{$one, \"shares\": [$(share r main '"data"')]}" >reading.json
echo "{$one, \"shares\": [$(share rw main "$all"), $(share rw libtwo.so "$all")]}" >open.json
echo '{"compartments": {"two": {"libraries": ["libtwo.so"], "confined": true}}}' >another.json

# look NAME [OPTION]...: under NAME.json if there is one.
look() {
    local policy=()
    [[ ! -e $1.json ]] || policy=(--policy "$1.json")
    cheritree "${policy[@]}" --heap quarantine --at one_visit --json "$1.report" "${@:2}" ./main >"$1.out"
}

total() {
    jq ".hardware.$2_bytes" "$1.report"
}

look free --why variable --why two_secret --budget 1MB
expect_text free.out 'it is not confined, so it can read everything' \
    'The hardware lets it read and write there.' 'The hardware lets it read there, but not write.' \
    'Its pointers are within --budget 1MB' 'The hardware is over it'
check_json free.report '.why | map("\(.reachable) \(.permissions):\(.hardware_permissions)") ==
    ["true rw:rw", "false :rx"]'
check_json free.report '.hardware.isolated == false'
expect_status 1 'over budget: by the hardware, [0-9]+ bytes are reachable' look free --hardware-budget 1MB
expect_status 1 'over budget: by the hardware, [0-9]+ bytes are writable' \
    look free --hardware-writable-budget 1kB
look free --hardware-budget "$(total free reachable)"

echo '== a report of the first release is compared page for page' >&2
jq '.hardware |= {reachable_bytes, writable_bytes, rule, intervals: .pages} | del(.find)' free.report \
    >early.report
cheritree --diff early.report free.report --budget 0 --hardware-budget 0 >out
[[ $(grep -c 'in all: no change' out) == 2 ]] || fail "$(cat out)"
expect_text out 'in whole pages'

need keys
for policy in confined reading open; do
    look $policy --why variable --why main --html $policy.html
    for figure in reachable writable; do
        (($(total $policy $figure) <= $(total free $figure))) ||
            fail "$policy: $(cheritree --diff free.report $policy.report)"
    done
done
(($(total confined reachable) < $(total reading reachable))) || fail "a share has added nothing"
expect_text confined.out 'The shortest path to variable' 'The hardware does not let it read or write there.' \
    'memory (0 B of heap, '
expect_text reading.out 'The hardware lets it read there, but not write.'
expect_text open.out 'The hardware lets it read and write there.'
look confined --audit 2>audit.err
expect_text audit.err 'the process runs with --audit'
look another
expect_text another.out 'it is not confined, so it can read everything'

echo '== a wider policy is growth, though the pointers are the same' >&2
cheritree --diff confined.report reading.report >out
grep -Eq '^ +[0-9]+ +[0-9]+ +\+4096 +\+0 +main, data$' out || fail "$(cat out)"
for wider in reading free; do
    expect_status 1 'over budget: by the hardware, reachable bytes grew' \
        cheritree --diff confined.report $wider.report --budget 2kB >out
done
cheritree --diff confined.report reading.report --budget 2kB --hardware-budget 8kB >out
cheritree --diff free.report confined.report --hardware-budget 0 >out
cp confined.report again.report
look confined
cheritree --diff confined.report again.report --hardware-budget 0 >out

echo '== the page' >&2
render reading.html >dom
sed 's/<tr/\n&/g; s/<\/t[dh]>/ /g' dom | sed -E 's/<[^>]*>//g' >rows
expect_text rows '62 B rw r data main variable' '32 B rw none heap main a block from main' \
    'one holds a pointer to variable. The hardware lets it read there, but not write.' 'A low mark'
