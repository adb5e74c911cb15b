#!/bin/bash
# A structure passed by value arrives whole and aligned, from 17 bytes to a megabyte, whether the
# callee indexes it or passes on its address.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 8192
compile_with=-Wno-psabi check_each_way main-one=18 one-two=9
