#!/bin/bash
# The program and its children see exactly the environment that run was given, in the same order,
# with the loader's variables as the user set them.
source "$(dirname "$0")/../lib.sh"

cloison=$(command -v cloison)
check_environment() {
    local given=(env -i "CLOISON_CACHE=$CLOISON_CACHE" "$@")
    expect_output "$("${given[@]}" /usr/bin/env)" "${given[@]}" "$cloison" run -- /usr/bin/env
    expect_output "$("${given[@]}" /usr/bin/env)" \
        "${given[@]}" "$cloison" run --stats stats.json -- /usr/bin/env /usr/bin/env
}
check_environment
check_environment Z=1 A= $'ODD=two\nlines' 'SPACE D=é'
check_environment LD_PRELOAD=libm.so.6 LD_LIBRARY_PATH=/absent LD_BIND_NOW=1 LD_AUDIT=
check_environment GLIBC_TUNABLES=glibc.malloc.arena_max=1 LAST=1
expect_output '' cloison run -- env -i /usr/bin/env
