#!/bin/bash
# A policy's table is kept in the cache, and serves only while the policy is the same, the entry is
# whole, and nobody else could have written it.
source "$(dirname "$0")/../lib.sh"

export CLOISON_CACHE=$PWD/cache
echo '#include <unistd.h>
int main(void) { return getppid() == 0; }' >main.c
cc -o main main.c

write_policy() {
    echo '{"acls": [{"subject": "main", "permissions": "x", "symbols": ["'"$1"'"]}]}' >policy.json
}
run() {
    cloison run --policy policy.json ./main
}
# An entry that is made again is a new file.
check_is_made_again() {
    ln -f "$entry" kept
    run
    [[ ! $entry -ef kept ]] || fail "an entry was used although $1"
    ln -f "$entry" kept
    run
    [[ $entry -ef kept ]] || fail "a good entry was not used"
}

cloison run ./main
write_policy getppid
run
entry=$(echo cache/*.table)
[[ -f $entry ]] || fail "no table was kept"

write_policy getpgid
expect_failure "policy.json:1:" run
cp policy.json other.json
expect_failure "other.json:1:" cloison run --policy other.json ./main
write_policy getppid
check_is_made_again "the policy had changed"

printf '\1' | dd of="$entry" bs=1 seek=$(($(stat -c %s "$entry") - 9)) conv=notrunc status=none
check_is_made_again "it was damaged"
truncate --size=-16 "$entry"
check_is_made_again "it was cut short"
chmod g+w "$entry"
check_is_made_again "others could write it"
if ((EUID == 0)) && chown 1 "$entry"; then
    check_is_made_again "it was another user's"
fi

rm cache/*.table
chmod g+w cache
run
chmod g-w cache
cloison run --policy <(cat policy.json) ./main
[[ -z $(find cache -name '*.table*') ]] || fail "a table was kept from a pipe, or in a shared folder"
