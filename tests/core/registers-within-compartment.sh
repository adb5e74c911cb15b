#!/bin/bash
# A call within a compartment changes no register that the function leaves alone, since compilers
# rely on that.
source "$(dirname "$0")/../lib.sh"
sources=registers ways="lazy fixed split" arguments=within check_each_way main-one=0
