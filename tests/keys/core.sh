#!/bin/bash
# The core's behaviour tests pass with their libraries confined, under what cloison learn makes of them.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# These call same_as_native, which does the learning.
mapfile -t tests < <(grep -lE 'check_each_way|check_program|same_as_native' "$ROOT"/tests/core/*.sh |
    grep -vFf <(sed 's/ .*//; s|.*|/&.sh|' "$HERE/unconfinable.txt"))
CONFINE_LIBRARIES=yes WAYS=lazy "$ROOT/tests/run" "${tests[@]}"
