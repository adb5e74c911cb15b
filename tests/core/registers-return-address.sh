#!/bin/bash
# A callee returns to its caller, even after it overwrites the return address on the caller's stack.
source "$(dirname "$0")/../lib.sh"
ways="lazy no-plt fixed split" check_each_way main-one=2
