#!/bin/bash
# A tree works wherever it is moved, through a symbolic link, and when installed. Nothing refers to
# where it was built.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
check_tree() {
    expect_output $'compartments\ncompartments' "$1" run ./main exec ./main
    "$1" run cat /proc/self/maps >maps
    ! grep -F "$BUILD/" maps || fail "$1 uses the tree that it was copied from"
    "$1" check ./main >report
    grep -q libone.so report
}

copy_tree 'a folder/tree'
check_tree 'a folder/tree/bin/cloison'
ln -s 'a folder/tree/bin/cloison' link
check_tree ./link

# The tree is taken as it is: a test must not rebuild it under the others.
MAKEFLAGS='' make -s -C "$ROOT" -o all install BUILD="$BUILD" PREFIX="$PWD/prefix"
check_tree prefix/bin/cloison
[[ -f prefix/include/cloison.h ]] || fail "the header is not installed"

# The loader splits its list of audit modules at a colon.
mv prefix pre:fix
if pre:fix/bin/cloison run ./main >out 2>err; then
    [[ $(<out) == compartments ]] || fail "it ran without compartments"
else
    [[ ! -s out && $(<err) == 'cloison: '* ]] || fail "it is not refused: $(cat out err)"
fi
