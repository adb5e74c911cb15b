#!/bin/bash
# check warns of a rule that keeps the C runtime from starting the program, though no import is denied.
source "$(dirname "$0")/inspect.sh"

echo 'int main() { return 0; }' | program main
echo '{"acls": [{"subject": "*", "permissions": "rx", "compartments": ["[libc]"]}]}' >everyone.json
report 1 --strict --policy everyone.json ./main
check_json report.json '.denied == [] and [.warnings[].kind] == ["start-up"]'
grep -F 'everyone.json:1:11: this rule restricts [libc], which must call the start-up code of main' report.err
expect_status 134 'policy forbids executing .* from \[libc\]' cloison run --policy everyone.json ./main

echo '{"acls": [{"subject": "[libc]", "permissions": "rwx", "compartments": ["*"]}]}' >libc.json
report 0 --strict --policy everyone.json --policy libc.json ./main
cloison run --policy everyone.json --policy libc.json ./main
