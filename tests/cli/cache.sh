#!/bin/bash
# The cache only saves time: a run is the same when it is empty, being filled by others, damaged or
# impossible to write.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
export CLOISON_CACHE=$PWD/cache

for racer in 1 2 3 4; do
    cloison run ./main >racer-$racer &
done
wait
[[ $(cat racer-? | grep -cx compartments) == 4 ]] || fail "a run failed while others filled the cache"
[[ -n $(find cache -type f) ]] || fail "CLOISON_CACHE is not used"
check_run

for size in -4096 100 0; do
    find cache -type f -exec chmod u+w {} + -exec truncate --size=$size {} +
    check_run
done

touch file
CLOISON_CACHE=$PWD/file/cache check_run
