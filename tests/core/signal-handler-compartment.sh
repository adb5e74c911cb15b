#!/bin/bash
# A handler runs in the compartment that owns it and below that compartment's open frames, whichever
# is interrupted, and learns who sent the signal.
source "$(dirname "$0")/../lib.sh"

# The entry to a handler may or may not count as a crossing from the interrupted compartment.
check_each_way main-one=8..9 main-two=4 one-two=8 two-main=2..3 one-main=2..3 two-one=0..1
