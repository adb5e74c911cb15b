#!/bin/bash
# A program that has given up its privileges still starts compartmentalized programs, and a user
# with no home runs them too.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

need other-user
build_sample
copy_tree tree
chmod -R go+rX "$SCRATCH"

expect_output compartments tree/bin/cloison run \
    setpriv --reuid=$NOBODY --regid=$NOBODY --clear-groups ./main
expect_output compartments as_nobody env -u CLOISON_CACHE HOME=/absent tree/bin/cloison run ./main
