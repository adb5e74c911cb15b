#!/bin/bash
# Functions too small to hold a jump, packed with no padding, still cross: imported, through a
# pointer, and when only a table names them. A lone `ret` takes no signal unless its calls are needed.
source "$(dirname "$0")/../lib.sh"

check() {
    check_program main-one=140 main-two=100 two-one=100
    expect_output ret cloison run ./main show
    expect_output trap cloison run --stats stats.json ./main show
}
each_way check
