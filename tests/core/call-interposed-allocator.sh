#!/bin/bash
# A library that replaces malloc serves the program and the C library alike.
source "$(dirname "$0")/../lib.sh"

compile_with=-fno-builtin check_each_way main-two=2.. libc-two
