#!/bin/bash
# A handler jumps away from a fault two libraries deep, from the normal stack or an alternate one,
# over and over.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=203 one-two=200 main-two=3 two-main=0..200
