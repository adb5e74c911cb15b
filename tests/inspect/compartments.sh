#!/bin/bash
# check shows how objects are named and grouped, and why.
source "$(dirname "$0")/inspect.sh"

echo 'int a;' | library liba.so.1
echo 'int b;' | library libb.so -Wl,--no-as-needed -l:liba.so.1
echo 'extern void *__libc_stack_end; void **top = &__libc_stack_end;' | cc -shared -fPIC -xc - -o libscan.so
echo 'int main() { return 0; }' | program main -l:liba.so.1 -lb -lscan -lm

names() { jq -r '[.compartments[].name] | join(" ")' report.json; }
report 0 ./main
expect_text 'main liba.so.1 libb.so libscan.so [libc]' "$(names)"
check_json report.json '.compartments[4] | .origin == "built-in" and .reason != null and
    (.objects | map(sub(".*/"; "")) | contains(["libm.so.6", "libc.so.6", "ld-linux"]))'
cloison check ./main >out
grep -A1 -Fx '[libc] (built in, unrestricted)' out | grep -F 'reason: '
grep -A1 '^libscan.so ' out | grep -F "on the thread's own stack: it imports __libc_stack_end"

echo '{"compartments": {"pair": {"libraries": ["liba.so*", "*/libb.so", "libm.so*"]}},
    "acls": [{"subject": "pair", "permissions": "x", "symbols": ["free"]}]}' >pair.json
report 0 --policy pair.json ./main
expect_text 'main pair libscan.so [libc]' "$(names)"
check_json report.json '[.compartments[] | select(.restricted)] |
    length == 1 and .[0].origin == "policy" and (.[0].objects | length == 2)'
grep -F '"libm.so*" matches nothing outside [libc]' report.err

echo '{"compartments": {"users": {"dependents": ["liba.so.1"]}}}' >users.json
report 0 --strict --policy users.json ./main
expect_text 'users liba.so.1 libscan.so [libc]' "$(names)"

echo '{"compartments": {"rival": {"libraries": ["lib[b]*"]}}}' >rival.json
twice='^cloison: rival.json:1:43: libb.so is assigned to compartment pair and rival .*pair.json:1:'
expect_status 1 "$twice" cloison check --policy pair.json --policy rival.json ./main
expect_status 125 "$twice" cloison graph --policy pair.json --policy rival.json ./main

# A built-in group takes in its users, says why, and yields to the user's policy.
echo 'int gc;' | library libgc.so.1
echo 'int main() { return 0; }' | program collected -l:libgc.so.1
cloison check ./collected >out
grep -A1 -Fx '[libgc] (built in, unrestricted)' out | grep -F "own stack: This collector"
report 0 ./collected
expect_text '[libgc] [libc]' "$(names)"
echo '{"compartments": {"mine": {"libraries": ["collected"]}}}' >mine.json
report 0 --policy mine.json ./collected
expect_text 'mine [libgc] [libc]' "$(names)"
