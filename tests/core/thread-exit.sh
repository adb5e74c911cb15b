#!/bin/bash
# pthread_exit two libraries deep runs every cleanup handler and key destructor in order, each in
# its own compartment, on the first thread too. Handlers are jump buffers without -fexceptions and
# landing pads with it.
source "$(dirname "$0")/../lib.sh"

for flag in -fno-exceptions -fexceptions; do
    sources=thread-cleanup compile_with=$flag arguments=exit \
        check_each_way main-one=2 one-two=6 two-main=2 two-one=4 main-two=4
done
