#!/bin/bash
# A function may start by computing an address far outside its object, as those of libmvec do.
source "$(dirname "$0")/../lib.sh"
ways=lazy check_each_way main-one=1
