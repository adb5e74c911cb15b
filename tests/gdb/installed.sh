#!/bin/bash
# Once Cloison is installed, plain GDB loads the extension by itself.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

# The tree is taken as it is: a test must not rebuild it under the others.
MAKEFLAGS='' make -s -C "$ROOT" -o all install BUILD="$BUILD" PREFIX="$PWD/prefix" \
    GDB_AUTO_LOAD="$PWD/auto-load"

echo '{"compartments": {"libone.so": {"libraries": ["libone.so"], "confined": true}}}' >confined.json
policy=
! has keys || policy=--policy=../confined.json

check_loading() {
    commands 'break innermost' run backtrace
    capture gdb "${GDB_OPTIONS[@]}" -iex "set auto-load scripts-directory $SCRATCH/work/auto-load" \
        -iex "set auto-load safe-path $SCRATCH/work/auto-load" -x commands \
        --args ../prefix/bin/cloison run $policy ./main
    expect_frames innermost two-main two_inner one-two one_outer main-one calls main
}
ways=fixed each_way check_loading
