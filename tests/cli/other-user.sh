#!/bin/bash
# A program that has given up its privileges still starts compartmentalized programs, and a user
# with no home runs them too.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

need_root
build_sample
copy_tree tree
chmod -R go+rX "$SCRATCH"
as_nobody test -x "$PWD/main" || skip "another user cannot reach $PWD"

expect_output compartments tree/bin/cloison run \
    setpriv --reuid=$NOBODY --regid=$NOBODY --clear-groups ./main
expect_output compartments as_nobody env -u CLOISON_CACHE HOME=/absent tree/bin/cloison run ./main
