#!/bin/bash
# cloison_current names the running compartment: in a library, a callback, a thread and a signal
# handler, and after a jump. Without Cloison it gives the empty string.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

check_names() {
    local main=main one=libone.so two=libtwo.so
    case $way in
    split) main=main:main one=main:one two=main:two ;;
    split-library) one=libboth.so:one two=libboth.so:two ;;
    esac
    expect_output '(), (), (), (), (), (), ()' ./main
    expect_output "($main), ($one), ($two), ($main), ($two), ($two), ($main)" cloison run ./main
}
each_way check_names

build_way lazy
echo '{"compartments": {"both": {"libraries": ["libone.so", "libtwo.so"]}}}' >policy.json
expect_output '(main), (both), (both), (main), (both), (both), (main)' \
    cloison run --policy policy.json ./main
