#!/bin/bash
# A library may run a copy of its own assembly: a stub that it measures or hands to memcpy, or a large
# blob whose address it only returns. A stub that is called in place still has its gate.
source "$(dirname "$0")/../lib.sh"

ways=$SEPARATE_WAYS check_each_way main-one main-two two-one
