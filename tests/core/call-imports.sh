#!/bin/bash
# Every call to an imported function crosses once, whether it goes through the PLT, lazily or not,
# or through the GOT.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=1100 one-two=100 two-main=100
