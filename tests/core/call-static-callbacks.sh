#!/bin/bash
# A static function crosses when called back, however its address was taken, also in stripped
# files.
source "$(dirname "$0")/../lib.sh"

crossings=(main-one=4 one-main=3 main-two=2 two-one=2 libc-main=100..)
check_each_way "${crossings[@]}"
link_with=-s check_each_way "${crossings[@]}"
