#!/bin/bash
# check says which compartments are protected, by an embedded policy too, and what a share then opens.
source "$(dirname "$0")/../lib.sh"

echo 'int one(void) { return 0; }' | gcc -c -x c - -o one.o
echo 'int one(void); int main(void) { return one(); }' | gcc -c -x c - -o main.o
echo '{"compartments": {"one": {"files": ["one.o"], "private": true}}}' >link.json
gcc -o main main.o one.o -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=link.json
echo '{"shares": [{"subject": "main", "permissions": "r", "owner": "one", "regions": ["heap"]}]}' >share.json

cloison check --json --policy share.json ./main >check.json
check_json check.json '[.compartments[] | select(.private or .confined) | [.name, .confined]] == [["main:one", false]]'
check_json check.json '.exposures[0].message | test("main may read the heap of one")'
cloison check ./main >check.out
grep -Fx 'main:one (placed at link time, private, unrestricted)' check.out

cloison check --json --policy share.json /bin/true >check.json
check_json check.json '.exposures == []'
