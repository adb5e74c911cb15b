#!/bin/bash
# `make uninstall` removes what `make install` put there, an older version's files too, and nothing
# else. Neither goes outside DESTDIR.
source "$(dirname "$0")/../lib.sh"

source "$HERE/packaging.sh"

place=(DESTDIR="$PWD/a stage" PREFIX=/usr/local)
prefix='a stage/usr/local'
mkdir -p "$prefix"/{bin,share/cloison}
touch "$prefix"/{bin/other,share/cloison/own.json}
find 'a stage' ! -type d | sort >before

(umask 077 && make_built install "${place[@]}")
[[ -z $(find 'a stage' -newer before ! -type l ! -perm -o+r) ]] || fail "others cannot read it all"
[[ -n $(find 'a stage/usr/share/gdb' -type l) ]] || fail "GDB's link is not under DESTDIR"
expect_output ran "$prefix/bin/cloison" run echo ran

touch "$prefix/lib/cloison/retired"
echo lib/cloison/retired >>"$prefix/share/cloison/installed-files"
make_built install "${place[@]}"
[[ ! -e $prefix/lib/cloison/retired ]] || fail "an older version's file is left"

make_built uninstall "${place[@]}" BUILD="$PWD/cleaned"
find 'a stage' ! -type d | sort | diff before -
[[ $(find 'a stage' -name 'cloison*') == "$prefix/share/cloison" ]] || fail "folders are left"
expect_failure 'not installed in' make_built uninstall "${place[@]}"
