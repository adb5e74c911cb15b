#!/bin/bash
# When a loop needs a few more keys than there are, most libraries keep theirs. Idle ones lose them.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

gcc -shared -fPIC -O1 -DIS_LIBRARY -o libturn0.so "$HERE/turns.c"
for number in {1..17}; do
    cp libturn0.so "libturn$number.so"
done
gcc -O1 -o main "$HERE/turns.c"
jq -n '{compartments: [range(18) | {key: "turn\(.)", value: {libraries: ["libturn\(.).so"], confined: true,
    optional: true}}]
    | from_entries}' >policy.json

faults() {
    run_with='--stats stats.json' expect_output "$(./main "$@")" guarded "$@"
    jq .traps.protection_key stats.json
}

before=$(faults 0 14 1)
after=$(faults 0 14 101)
((after - before < 14 * 100 / 2)) || fail "100 rounds of 14 calls take $((after - before)) faults"

before=$(faults 0 14 50 14 4 400)
after=$(faults 0 14 50 14 4 800)
((after == before)) || fail "four libraries still take turns, beside idle ones that hold keys"
