#!/bin/bash
# 64 private libraries on 4 threads take turns with the keys, and none gets another's rights by that.
# If the keys run out, the program ends.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

for number in {0..63}; do
    gcc -shared -fPIC -O1 -D_GNU_SOURCE -I"$ROOT" -DNUMBER="$number" -o "libvault$number.so" "$HERE/many.c"
done
gcc -O1 -D_GNU_SOURCE -I"$ROOT" -o main "$HERE/many.c"
jq -n '{compartments: [range(64) | {key: "vault\(.)", value: {libraries: ["libvault\(.).so"], private: true}}]
    | from_entries}' >policy.json

allowed 0
expect_output 63 cloison run -- ./main each
guarded each >readable 2>reports
[[ $(<readable) == 0 ]] || fail "vault0 can read the blocks of $(<readable) others"
(($(grep -Ec 'policy forbids reading the heap of vault[0-9]+ from vault0' reports) == 63))
CROWD=yes reaches_unguarded
CROWD=yes expect_refusal 125 'out of protection keys' guarded
