#!/bin/bash
# A variadic callee gets all of its arguments, and none of its caller's locals.
# SEED and CALLERS choose other random calls.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_locals() {
    reaches_unguarded
    protect one confined
    expect_output cleared guarded
    protect two private
    expect_output cleared guarded
}
ways='lazy fixed clang' each_way check_locals

python3 "$HERE/stack-arguments.py" "${SEED:-1}" "${CALLERS:-16}" >calls.c
gcc -O1 -DIN_ONE -shared -fPIC -x c "$HERE/random-calls.h" -o libone.so
protect one confined "$(share one rw main stack)"
while read -r compiler; do
    # shellcheck disable=SC2016 # The loader expands it.
    $compiler -fPIC -I"$ROOT" calls.c -L. -lone -Wl,-rpath,'$ORIGIN' -o main
    expect_output reached guarded
done <<'END'
gcc -O0
gcc -O0 -fomit-frame-pointer -maccumulate-outgoing-args
gcc -O2
gcc -Os -fno-plt
gcc -O2 -fno-omit-frame-pointer -fstack-clash-protection
gcc -O2 -maccumulate-outgoing-args -mstringop-strategy=libcall
gcc -O1 -maccumulate-outgoing-args -mstringop-strategy=unrolled_loop -fno-omit-frame-pointer
clang -O0 -fomit-frame-pointer
clang -O2
clang -Os -fno-omit-frame-pointer
END
