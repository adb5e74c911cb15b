#!/bin/bash
# A library gains nothing by forging its own blocks' records or the hints, and bad frees are still stopped.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

compile_with="-I$ROOT/base/x86_64 -I$ROOT/formats/x86_64 -I$ROOT/rtld/arch/x86_64" build_way lazy
protect one confined
for forged in recent range far size; do
    allowed $forged
done
for forged in site owner; do
    expect_refusal 134 'damaged record' guarded $forged
    grep -q 'allocated by one at libone.so' failure.err
done
expect_refusal 134 'policy forbids writing the heap of main from one' guarded others
expect_refusal 134 'policy forbids writing the heap of main from one' guarded theirs
expect_refusal 134 'double free' guarded twice
expect_refusal 134 'heap overflow' guarded overrun
run_with='--heap quarantine' expect_refusal 134 "policy forbids using Cloison's own state" guarded size
