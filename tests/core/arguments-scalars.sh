#!/bin/bash
# Odd and even numbers of stack arguments arrive, on a stack that is aligned for the callee's vector
# locals.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=6 one-main=1
