#!/bin/bash
# A by-value structure arrives even when the compiler hides its address in an index's offset; and
# printf does not get a copy of a large buffer in its caller's frame.
source "$(dirname "$0")/../lib.sh"
ways='lazy no-plt clang' compile_with=-fno-omit-frame-pointer check_each_way main-one=1 one-two=1
