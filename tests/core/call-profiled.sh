#!/bin/bash
# Code built for gprof works: its hook in the C library reads the frame of its caller and must
# keep the argument registers.
source "$(dirname "$0")/../lib.sh"

# Each library starts by calling the __gmon_start__ of the program.
ways="lazy fixed" compile_with=-pg link_with=-pg check_each_way main-one=1000 \
    one-main=1 two-main=1
