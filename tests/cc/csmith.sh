#!/bin/bash
# Csmith's programs print the native checksum on both targets, at -O0 and -O2.
# CSMITH_PROGRAMS of them are compared, from the seed CSMITH_SEED on.
source "$(dirname "$0")/cc.sh"

need package csmith

wanted=${CSMITH_PROGRAMS:-3} seed=${CSMITH_SEED:-1} compared=0 passed_over=0
headers=(-w -I/usr/include/csmith)

check() {
    for level in -O0 -O2; do
        compile "${headers[@]}" "$level" -o main ../random.c || fail "seed $seed does not compile at $level"
        passes ./main
        cmp -s ../expected out || fail "seed $seed prints another checksum for $target at $level"
    done
}

for (( ; compared < wanted; seed++)); do
    csmith --seed "$seed" >random.c
    gcc "${headers[@]}" -funsigned-char -o native random.c
    # Some never end, and the machine is hundreds of times slower.
    if ! { (ulimit -t 1 && exec ./native >expected); } 2>/dev/null; then
        passed_over=$((passed_over + 1))
        continue
    fi
    on_each_target check 2>&1 | sed '/^== /d' >&2
    compared=$((compared + 1))
    ((compared % 10)) || echo "$compared agree so far; CSMITH_SEED=$((seed + 1)) goes on from here"
done
echo "$compared programs agree; $passed_over that ran for over a second natively were passed over"
