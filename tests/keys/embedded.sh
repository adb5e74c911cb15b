#!/bin/bash
# A policy that cloison-ld has embedded is enforced with no --policy.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

gcc -O2 -D_GNU_SOURCE -I"$ROOT" -DIN_MAIN -c "$HERE/trespass.c" -o main.o
gcc -O2 -D_GNU_SOURCE -I"$ROOT" -DIN_ONE -c "$HERE/trespass.c" -o one.o
gcc -O2 -D_GNU_SOURCE -I"$ROOT" -DIN_TWO -c "$HERE/trespass.c" -o two.o
jq -n --argjson share "$(share one r main data)" \
    '{compartments: {one: {files: ["one.o"], confined: true}}, shares: [$share]}' >policy.json
gcc -o main main.o one.o two.o -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=policy.json

expect_output reached ./main main data write
expect_output reached cloison run ./main main data read
expect_refusal 134 'policy forbids writing the data of main from main:one' \
    cloison run ./main main data write
