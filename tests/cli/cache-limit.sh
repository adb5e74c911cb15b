#!/bin/bash
# Past its limit, the cache drops the entries that were used longest ago, and no other file.
source "$(dirname "$0")/../lib.sh"

export CLOISON_CACHE=$PWD/cache
mkdir -m 700 cache
old=cache/0123456789abcdef.plan.old recent=cache/fedcba9876543210.plan.recent
truncate --size=1500M $old $recent cache/notes.txt
touch -a -d '2 days ago' $old cache/notes.txt
touch -a -d '1 day ago' $recent

expect_output ran cloison run echo ran
[[ ! -e $old && -e $recent && -e cache/notes.txt ]] || fail "the cache holds: $(ls cache)"
