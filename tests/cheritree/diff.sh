#!/bin/bash
# --diff matches memory across runs, and a budget fails when reach grows.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

sources=random build_way lazy

# snapshot FILE LINE...: the root is a block of 64 bytes, node 4.
snapshot() {
    printf '%s\n' 'block 4 64 0 0' 'global 0 0 0 0' 'block 5 1000 0 0' "${@:2}" |
        cheritree --at one_visit --json "$1" ./main >/dev/null
}

snapshot small.json
LONGER_ENVIRONMENT=$PATH snapshot again.json
snapshot large.json 'link 4 0 5 0' 'link 5 8 0 0'
snapshot sealed.json 'seal 4 0 5 0' 'link 5 8 0 0'

cheritree --diff small.json again.json --budget 0 | grep -q 'no change'
cheritree --budget 0 --diff small.json sealed.json | grep -q 'no change'
cheritree --diff small.json large.json >out
grep -Eq '^ +0 +40 +\+40 +\+40 +global_0$' out || fail "$(cat out)"
grep -Eq '^ +64 +1064 +\+1000 +\+1000 +main, heap$' out || fail "$(cat out)"
grep -Eq ' \+1040 +\+1040 +in all$' out || fail "$(cat out)"

over() {
    expect_status 1 "^cheritree: over budget: .*$1" cheritree "${@:2}" >out
    grep -q 'can reach' out || fail "the report is missing"
}

over 'reachable bytes grew by 1040' --diff small.json large.json --budget 1039
over 'writable bytes grew by 1040' --diff small.json large.json --budget 2kB --writable-budget 1KiB
over 'grew' --diff small.json large.json --budget 1%
cheritree --diff small.json large.json --budget 1040 >out
cheritree --diff small.json large.json --budget 50% >out
cheritree --diff large.json small.json --budget 0 >out
jq '(.intervals[] | select(.permissions == "r")).permissions = "rw"' small.json >writable.json
over 'writable bytes grew' --diff small.json writable.json --budget 0

total=$(jq .reachable_bytes small.json)
cheritree --at one_visit --budget "$total" ./main <<<'block 4 64 0 0' >out
over "$((total + 1)) bytes are reachable" --at one_visit --budget "$total" ./main <<<'block 4 65 0 0'

echo '== files as people save them, and files that are no reports' >&2
printf '\xef\xbb\xbf' | cat - <(jq 'del(.intervals[].name)' large.json) | sed 's/$/\r/' >saved.json
cheritree --diff small.json saved.json | grep -Eq ' \+1040 +in all$'
bad() {
    expect_status 125 "^cheritree: .*bad.json$1" cheritree --diff small.json bad.json
}
bad ': No such file'
head -c 300 large.json >bad.json
bad ':[0-9]+:[0-9]+: it is not JSON, or is cut short'
iconv -t UTF-16 large.json >bad.json
bad ': it holds a NUL byte'
jq '.version = 2' large.json >bad.json
bad ': it has version 2'
echo '{"version": 1, "transitions": 0}' >bad.json
bad ': it is not a report of cheritree'
jq '.intervals[1].end = 5' large.json >bad.json
bad ': intervals\[1\] needs a start'
