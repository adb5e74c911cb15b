#!/bin/bash
# A library that finds the stack through __libc_stack_end, as conservative collectors do, finds its
# own frames between there and its stack pointer, also when it is re-entered. So it does with what
# it had in its registers.
source "$(dirname "$0")/../lib.sh"

ways=$SEPARATE_WAYS check_each_way main-one=8 one-main=4
