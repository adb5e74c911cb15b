#!/bin/bash
# A vfork child shares its parent's memory, calls libraries, and executes a program or exits from
# deep inside them. The parent then goes on in its own compartment.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=18.. one-two=6.. two-main=6.. main-two=12
