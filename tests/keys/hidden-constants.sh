#!/bin/bash
# An unconfined library's constants cannot serve a confined one as instructions, and still do their work.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
./main >native.out
[[ $(tail -1 native.out) == '14 left' ]] || fail "the test has $(tail -1 native.out)"
protect one confined
expect_output "$(sed '$s/14/0/' native.out)" guarded
