#!/bin/bash
# The built-in, the user's and an embedded policy combine in a fixed order.
source "$(dirname "$0")/policy.sh"

build_driver decide
./decide
