#!/bin/bash
# Functions too small to hold a jump, packed with no padding, still cross: imported, through a
# pointer, and when only a table names them.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=140 main-two=100 two-one=100
