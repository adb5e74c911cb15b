#!/bin/bash
# When a library calls exit with crossings open, every pending handler and destructor runs in its
# own compartment.
source "$(dirname "$0")/../lib.sh"

ends_with=7 check_each_way main-one=3 one-two=4 two-main=1 two-one=2
