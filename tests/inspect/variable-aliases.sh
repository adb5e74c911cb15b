#!/bin/bash
# To both check and run, a variable has all of its names, and a program's copy is not its owner.
source "$(dirname "$0")/inspect.sh"

echo 'extern char **environ; int work() { return !environ; }' | library libwork.so
echo 'extern char **environ; int main() { return work() + !environ; }' | program main -lwork
acl main rx environ work >by-name.json
echo '{"acls": [{"subject": "libwork.so", "permissions": "r", "compartments": ["[libc]"]}]}' >by-owner.json
for policy in by-name.json by-owner.json; do
    report 0 --strict --policy "$policy" ./main
    cloison run --policy "$policy" ./main
done

acl main x work >none.json
report 1 --policy none.json ./main
expect_status 134 'policy forbids accessing _*environ from main' cloison run --policy none.json ./main
