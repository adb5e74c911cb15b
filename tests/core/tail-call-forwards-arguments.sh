#!/bin/bash
# A function that only jumps on passes along stack arguments that it never reads, to a third
# compartment, to the C library or back to its caller.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=4 one-two=2 one-main=1 one-libc
