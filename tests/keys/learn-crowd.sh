#!/bin/bash
# With more busy libraries than keys, cloison learn confines those that fit, and its policy passes.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

gcc -shared -fPIC -O1 -D_GNU_SOURCE -DIN_PLUGIN -I"$ROOT" -o libwaiting0.so "$HERE/learn-crowd.c"
for number in {1..15}; do
    cp libwaiting0.so "libwaiting$number.so"
done
gcc -O1 -D_GNU_SOURCE -DIN_MAIN -I"$ROOT" -o main "$HERE/learn-crowd.c"

cloison learn -o policy.json -- ./main >learn.out 2>learn.err || fail "$(cat learn.err)"
grep -q 'may read and write all memory.*held all the protection keys' learn.err
check_json policy.json '[.compartments[] | select(.confined)] | length >= 8'
allowed
