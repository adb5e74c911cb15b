#!/bin/bash
# Raw system calls on a small stack, and a child whose handlers are cleared, work in a program that
# a private library keeps from the runtime's state.
source "$(dirname "$0")/../lib.sh"

need keys
HERE=$ROOT/tests/core
echo '{"compartments": {"two": {"libraries": ["libtwo.so"], "private": true}}}' >private.json
for name in raw-syscalls clone-clears-handlers; do
    sources=$name ways=lazy run_with="--policy $PWD/private.json" each_way same_as_native ./main
done
