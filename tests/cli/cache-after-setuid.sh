#!/bin/bash
# A program that root starts as another user keeps its plans in that user's own folder. No process
# takes plans from there that has more rights than the user, and nobody else can supply the folder.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

need other-user
build_sample
copy_tree tree
chmod -R go+rX "$SCRATCH"
export CLOISON_CACHE=$PWD/cache

# An id that no account has, and that no other run of this test uses.
user=$((60000 + $$ % 5000))
folder=/var/tmp/cloison-user-$user
[[ ! -e $folder ]] || fail "$folder exists already"
remove_folder() { rm -rf "$folder"; }

# plans_used [OPTION]...: how many mappings of a shell of that user's come from the folder.
plans_used() {
    tree/bin/cloison run setpriv --reuid=$user --regid=$user --clear-groups "$@" \
        grep -c "$folder" /proc/self/maps || true
}
list_entries() {
    find "$folder" -type f -printf '%i %f\n' | sort
}

check() {
    (($(plans_used) > 0)) || fail "the user's folder is not used"
    [[ $(stat -c '%a %u' "$folder") == "700 $user" ]] || fail "others can enter the folder"
    list_entries >before
    (($(plans_used) > 0)) && list_entries | cmp - before

    if setpriv --inh-caps=+kill --ambient-caps=+kill true 2>/dev/null; then
        [[ $(plans_used --inh-caps=+kill --ambient-caps=+kill) == 0 ]] ||
            fail "a process with a capability uses the user's plans"
    fi
    [[ $(CLOISON_CACHE=$folder tree/bin/cloison run grep -c "$folder" /proc/self/maps) == 0 ]] ||
        fail "root uses the user's plans"

    chown $NOBODY "$folder"
    chmod 777 "$folder"
    [[ $(plans_used) == 0 ]] || fail "another user's folder is used"
    list_entries | cmp - before
}
# The folder must go whatever the verdict.
(check) &
wait $! || { remove_folder && fail "see above"; }
remove_folder
