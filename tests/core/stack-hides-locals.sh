#!/bin/bash
# A callee that takes no stack arguments finds none of its caller's locals on its stack.
source "$(dirname "$0")/../lib.sh"

ways="lazy hardened split" check_each_way main-one=2
