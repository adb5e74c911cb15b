#!/bin/bash
# Without protection keys, a policy that needs them is refused and never dropped.
source "$(dirname "$0")/../lib.sh"

need seccomp
need one-machine
gcc -o without-keys "$HERE/without-keys.c"

for key in confined private; do
    echo "{\"compartments\": {\"c\": {\"libraries\": [\"echo\"], \"$key\": true}}}" >policy.json
    expect_refusal 125 "\"$key\" needs protection keys" \
        ./without-keys cloison run --policy policy.json -- echo ran
    expect_status 1 "warning: policy.json:1:[0-9]*: cloison run refuses .*\"$key\"" \
        ./without-keys cloison check --strict --policy policy.json
done

echo 'int main(void) { return 0; }' | gcc -c -o vault.o -x c -
echo '{"compartments": {"vault": {"files": ["vault.o"], "private": true}}}' >private.json
gcc -o private vault.o -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=private.json
expect_status 125 '"private" needs protection keys' ./without-keys cloison run ./private

./without-keys cloison doctor | grep -Eq '^memory isolation +no'
./without-keys cloison learn -o learned.json -- ls >/dev/null 2>learn.err
grep -q 'no library will be confined' learn.err
check_json learned.json '.compartments | length == 0'
