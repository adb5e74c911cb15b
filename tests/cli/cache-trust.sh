#!/bin/bash
# The cache holds code, so an entry that has been edited, or that another user could have written,
# is made again and not used.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
export CLOISON_CACHE=$PWD/cache
list_entries() {
    expect_output compartments cloison run ./main
    find cache -name '*.plan*' -printf '%i %f\n' | sort
}

# check_remade COMMAND...: after COMMAND has been run on each entry, none is kept.
check_remade() {
    list_entries >before
    # The links stop a new entry from getting the inode of an old one.
    cp -al cache "$(mktemp -du old.XXXXXX)"
    find cache -name '*.plan*' -print0 | xargs -0 -I {} "$@"
    list_entries >after
    [[ -s before && -z $(comm -12 before after) ]] || fail "an entry is still used after: $*"
}

[[ $(list_entries) == "$(list_entries)" ]] || fail "sound entries are not used again"
[[ $(stat -c %a cache) == 700 ]] || fail "others can enter the cache"
check_remade dd if=/dev/zero of={} bs=512 seek=8 count=1 conv=notrunc status=none
check_remade chmod g+w {}
((EUID != 0)) || check_remade chown $NOBODY {}
