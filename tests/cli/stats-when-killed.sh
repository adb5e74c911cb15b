#!/bin/bash
# The report is written even if the first process is killed outright.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
status=0
cloison run --stats stats.json ./main kill 9 >out || status=$?
((status == 137)) || fail "status $status"
# Another process has to write it, and may be a moment late.
for _ in {1..100}; do
    [[ ! -s stats.json ]] || break
    sleep 0.1
done
check_crossings stats.json "${SAMPLE_CROSSINGS[@]}"
