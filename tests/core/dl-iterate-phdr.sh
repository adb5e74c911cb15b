#!/bin/bash
# dl_iterate_phdr lists the program's own objects, whichever compartment asks.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=1 libc-one=3..
