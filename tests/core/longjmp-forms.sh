#!/bin/bash
# Every form of longjmp leaves a library and a callback for the program, with its value, the signal
# mask that the form calls for, the registers and every stack as they were.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=25 one-two=10 two-main=5 main-two=15
