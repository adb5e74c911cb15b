#!/bin/bash
# Compartment stacks are executable if the program asks for that, as GCC's nested functions need,
# and not otherwise.
source "$(dirname "$0")/../lib.sh"

ways=lazy link_with=-Wl,-z,execstack check_each_way main-one=2
ways=lazy ends_with=139 check_each_way main-one=1
