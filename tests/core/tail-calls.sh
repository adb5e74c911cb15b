#!/bin/bash
# A million tail calls between two libraries take constant space, direct or through pointers, with
# stack arguments or without.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=4 one-two=1000000 two-one=1000000
