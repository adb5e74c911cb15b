#!/bin/bash
# Each fuzz target builds, and finds nothing in its seeds and a few thousand changes to them.
source "$(dirname "$0")/../lib.sh"

need package libclang-rt-dev
# The tree is taken as it is. Unoptimized, the targets build in half the time.
MAKEFLAGS='' make -s -C "$ROOT" -o "$BUILD/generated/policy_builtin.c" BUILD="$BUILD" \
    FUZZ_FOLDER="$PWD/fuzz" FUZZ_CFLAGS=-O0 fuzz-programs
mapfile -t targets < <(find fuzz -maxdepth 1 -type f -printf '%f\n')
"$ROOT/tests/fuzz/targets/run" fuzz "${targets[@]}" -seed=1 -runs=2000 | tee report
(($(grep -Ec ': 2000 inputs, [0-9]{2,} edges, no fault' report) >= 4))
