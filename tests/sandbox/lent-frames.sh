#!/bin/bash
# Frames can be learned and lent where memory may not be made executable once it has been writable.
source "$(dirname "$0")/../lib.sh"
source "$HERE/sandbox.sh"
need keys
need mdwe
build_unit
gcc -O2 -D_GNU_SOURCE -I"$ROOT" -DIN_ONE -shared -fPIC -o libone.so "$ROOT/tests/keys/narrow.c"
gcc -O2 -D_GNU_SOURCE -I"$ROOT" -DIN_MAIN -o main "$ROOT/tests/keys/narrow.c" -L. -lone -Wl,-rpath,"$PWD"

"$UNIT" mdwe -- cloison learn -o policy.json -- ./main good main >/dev/null
check_json policy.json 'any(.shares[]; .frames)'
expect_output reached "$UNIT" mdwe -- cloison run --policy policy.json -- ./main good main
