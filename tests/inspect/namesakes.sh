#!/bin/bash
# check and run agree where two libraries, or two variables, have the same name.
source "$(dirname "$0")/inspect.sh"

mkdir a b
echo 'int level; int first() { return 0; }' | cc -shared -fPIC -xc - -o a/libsame.so
echo 'int first(); int second() { return first(); }' | cc -shared -fPIC -xc - -o b/libsame.so
echo 'int level;' | library libother.so
echo 'extern int level; int main() { return second() + level; }' |
    program main ./a/libsame.so ./b/libsame.so -lother

report 0 ./main
check_json report.json '[.compartments[].name | select(. == "libsame.so")] | length == 2'
cloison graph ./main | dot -Tjson >drawn.json
check_json drawn.json '[.objects[1, 2].name] == ["libsame.so", "libsame.so\\n(2)"] and
    any(.edges[]; .tail == 2 and .head == 1)'

# both_deny POLICY CALLER SYMBOL
both_deny() {
    expect_text "$2>$3" "$(denied --policy "$1" ./main)"
    expect_status 134 "policy forbids [a-z]+ $3 from $2" cloison run --policy "$1" ./main
}
acl libsame.so x free >apart.json
both_deny apart.json libsame.so first
echo '{"compartments": {"libsame.so": {"libraries": ["libsame.so"]}}}' >joined.json
report 0 --policy apart.json --policy joined.json ./main
cloison run --policy apart.json --policy joined.json ./main

echo '{"acls": [{"subject": "main", "permissions": "rx", "compartments": ["libsame.so"]}]}' >one.json
both_deny one.json main level
check_json report.json '.denied[0].callee == "libother.so"'
expect_text 'libsame.so data' "$(definer ./main main level)"
