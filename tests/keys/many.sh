#!/bin/bash
# 64 private libraries on 4 threads take turns with the keys, and none gets another's rights by that.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

for number in {0..63}; do
    gcc -shared -fPIC -O1 -D_GNU_SOURCE -I"$ROOT" -DNUMBER="$number" -o "libvault$number.so" "$HERE/many.c"
done
gcc -O1 -D_GNU_SOURCE -I"$ROOT" -o main "$HERE/many.c"
jq -n '{compartments: [range(64) | {key: "vault\(.)", value: {libraries: ["libvault\(.).so"], private: true}}]
    | from_entries}' >policy.json

allowed
allowed 0
# One of these has had its key most lately, and the other longest ago.
stopped 'reading the heap of vault63 from vault0' 63
stopped 'reading the heap of vault30 from vault0' 30
