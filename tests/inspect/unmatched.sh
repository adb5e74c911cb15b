#!/bin/bash
# Each pattern that matches nothing gets a warning with its place; the others get none.
source "$(dirname "$0")/inspect.sh"

echo 'int work() { return 0; }' | library libwork.so
echo 'int main() { return work(); }' | program main -lwork
cat >policy.json <<'EOF'
{"compartments": {
   "worker": {"libraries": ["libwork.so*", "no-library"], "dependents": ["no-dependency"]},
   "placed": {"files": ["no-file.o"], "symbols": ["no-placed"]}},
 "acls": [
   {"subject": "main", "permissions": "x", "symbols": ["w?rk", "system", "no-symbol*", "*-no"],
    "compartments": ["[libc]", "work*", "no-target"]},
   {"subject": "libwork.so", "permissions": "x", "symbols": ["*"]}],
 "trusted": [{"subject": "*", "symbols": ["work"], "libraries": ["libw*", "no-definer"]}],
 "exports": [{"owner": "worker", "symbols": ["work"], "to": ["main", "no-caller"]}]}
EOF
report 0 --policy policy.json ./main
# A grouped library no longer answers to its own name.
expect_text '*-no libwork.so no-caller no-definer no-dependency no-file.o no-library no-placed no-symbol* no-target' \
    "$(jq -r '[.warnings[] | select(.kind == "unmatched").pattern] | sort | join(" ")' report.json)"
grep -F 'cloison: warning: policy.json:7:16: "libwork.so" matches nothing' report.err
grep '"no-file.o" .*cloison-ld' report.err
report 1 --strict --policy policy.json ./main
