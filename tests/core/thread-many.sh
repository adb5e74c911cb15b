#!/bin/bash
# Threads that start in the program or in a library, and start others, cross at the same time, and
# no crossing goes uncounted.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=128032 one-two=128032 two-main=128000 one-main=32
