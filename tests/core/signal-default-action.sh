#!/bin/bash
# A signal with no handler ends the process as it does natively, also when a handler resets it and
# raises it again.
source "$(dirname "$0")/../lib.sh"

build_way lazy
for name in HUP INT ILL TRAP ABRT BUS SEGV PIPE TERM SYS RTMIN; do
    number=$(kill -l $name)
    for how in directly again; do
        ends_with=$((128 + number)) arguments="$number $how" \
            check_program main-one=1 one-two=1 two-main=1
    done
done
