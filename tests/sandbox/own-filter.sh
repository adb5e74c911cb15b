#!/bin/bash
# A program whose own seccomp filter kills for every call that it does not need natively runs all the
# same, in each mode, however it installs the filter and whatever inherits it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

link_with=-lseccomp build_way lazy
export CLOISON_CACHE=$PWD/cache
cloison prepare ./main

expect_output ok ./main prctl dlopen
expect_refusal 125 "libplugin.so: cannot run .*helper: The program's seccomp filter forbids it; .*prepare" \
    cloison run ./main prctl dlopen
cloison prepare ./libplugin.so

for mode in "${MODES[@]}"; do
    use_mode "$mode" libone.so
    for case in {prctl,syscall,instruction,libseccomp}-calls tsync-threads prctl-{fork,coroutines,dlopen,exec}; do
        same_as_native ./main "${case%-*}" "${case#*-}"
        check_crossings stats.json main-{one,two}=0.. two-main=0.. main-plugin=0.. main-libc
    done
done

cloison run --trace trace ./main prctl exec
grep -q 'main -> libone.so: one_add' trace
