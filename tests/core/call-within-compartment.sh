#!/bin/bash
# A call that stays in its compartment does not cross, and stays on the stack it was on.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=1
