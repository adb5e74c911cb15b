#!/bin/bash
# A confined library can neither forge the log, nor erase it, nor end its collector.
source "$(dirname "$0")/../lib.sh"

need keys
source "$HERE/deploy.sh"
echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}}' >confined.json

for step in write-mailbox attach-mailbox signal-collector; do
    expect_output 'done' cloison run --log log ./main $step
    expect_refusal 134 'policy forbids' cloison run --policy confined.json --log log ./main $step
done
check_log log 'map([.action, .kind]) == [range(3) | ["stopped", "outright"]]'

mkdir logs
mv log logs
HERE=$ROOT/tests/acl sources=paths build_way lazy
for words in 'write logs/log' 'truncate logs/log' 'remove logs/log' 'rename logs moved' 'link logs/log second'; do
    # shellcheck disable=SC2086 # A list of arguments.
    expect_refusal 134 'policy forbids changing /.* from one' cloison run --policy confined.json --log logs/log ./main $words
done
check_log logs/log 'length == 8'
