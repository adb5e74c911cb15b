#!/bin/bash
# The allocation functions keep their contracts with open records too, among threads and signals.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

echo 'int unused;' | gcc -shared -fPIC -o libone.so -x c -
protect one confined
for program in interface threads; do
    gcc -D_GNU_SOURCE -O1 -w -fno-builtin -pthread -I"$ROOT" -o main "$ROOT/tests/heap/$program.c" \
        -Wl,--no-as-needed,-rpath,"$PWD" -L. -lone
    expect_output ok guarded
done
