#!/bin/bash
# The C library's memory and string routines run in their caller's compartment; its allocator
# does not.
source "$(dirname "$0")/../lib.sh"

compile_with=-fno-builtin check_each_way main-libc=2000..2100
