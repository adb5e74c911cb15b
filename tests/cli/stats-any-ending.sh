#!/bin/bash
# The report is written however the first process ends, and whatever it has done to its folder and
# descriptors.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
check_ending() {
    local status=0
    seq 10000 >stats.json
    cloison run --stats stats.json ./main "${@:2}" >out || status=$?
    ((status == $1)) || fail "status $status, not $1, after: ${*:2}"
    check_crossings stats.json main-one=4.. one-two=3.. two-main=3..
}
check_ending 3 exit 3
check_ending 4 _exit 4
for signal in TERM ABRT SEGV; do
    check_ending $((128 + $(kill -l $signal))) kill "$(kill -l $signal)"
done
check_ending 0 exec true
check_ending 99 exec ./absent
check_ending 0 chdir
check_ending 0 close
[[ ! -s own-file ]] || fail "the report went to a file of the program's"
