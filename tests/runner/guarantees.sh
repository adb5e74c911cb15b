#!/bin/bash
# CI fails if a guarantee has no test that passed, or names a test that is not there.
source "$(dirname "$0")/../lib.sh"

check=("$ROOT/tests/guarantees" verdicts)

# table CELL...: writes a page with a guarantee for each.
table() {
    printf '%s\n' '| Guarantee | Test | Note |' '|---|---|---|'
    printf '| One \\| other | %s | see keys/private |\n' "$@"
} >page.md

printf '%s\n' 'SKIP keys/confined' 'PASS keys/confined' 'SKIP keys/many' 'FAIL keys/undo' \
    'PASS keys/private' 'PASS core/registers-vectors' >verdicts
table keys/confined 'core/registers-*' 'keys/many, keys/private'
"${check[@]}" page.md
for cell in keys/many keys/undo keys/shares ''; do
    table keys/confined "$cell"
    expect_status 1 'page.md:4: no test of this guarantee has passed' "${check[@]}" page.md
done
table 'keys/confined, keys/renamed'
expect_status 1 'page.md:3: there is no test keys/renamed' "${check[@]}" page.md
printf '%s\n' '| Files | Test |' '|---|---|' '| Makefile, rtld/moved.c | keys/confined |' >page.md
expect_status 1 'page.md:3: there is no file rtld/moved.c' "${check[@]}" page.md
echo 'No table.' >page.md
expect_status 1 'no table has a column called Test' "${check[@]}" page.md

# The real table names only real tests, and is not met without those that need keys.
(cd "$ROOT/tests" && printf 'PASS %s\n' */*.sh) | sed 's/\.sh$//' >verdicts
"${check[@]}"
sed -i 's|^PASS keys/|SKIP keys/|' verdicts
expect_status 1 'no test of this guarantee has passed: .*keys/confined' "${check[@]}"
