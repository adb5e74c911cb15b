#!/bin/bash
# Cancelling a thread that sleeps, spins or polls two libraries deep runs every cleanup handler and
# key destructor in order, each in its own compartment.
source "$(dirname "$0")/../lib.sh"

for flag in -fno-exceptions -fexceptions; do
    sources=thread-cleanup compile_with=$flag arguments=cancel \
        check_each_way main-one=3 one-two=9 two-main=3 two-one=6 main-two=6
done
