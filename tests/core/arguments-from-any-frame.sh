#!/bin/bash
# Stack arguments arrive from a frame of varying size, a realigned one, one with no unwind tables,
# and generated code.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=6
ways="lazy fixed" compile_with="-fno-asynchronous-unwind-tables -fno-unwind-tables" \
    check_each_way main-one=6
