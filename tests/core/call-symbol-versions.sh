#!/bin/bash
# Each version of a symbol is bound to its own definition, and each crosses.
source "$(dirname "$0")/../lib.sh"

echo "V1 { global: *; }; V2 {} V1;" >versions
ways=$SEPARATE_WAYS link_one_with=-Wl,--version-script=$PWD/versions check_each_way main-one=3
