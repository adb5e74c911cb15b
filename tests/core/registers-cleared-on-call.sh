#!/bin/bash
# A callee sees its arguments, the count of vector arguments and the static chain, and nothing else
# of its caller's registers.
source "$(dirname "$0")/../lib.sh"
sources=registers ways="lazy no-plt fixed split" arguments=call check_each_way main-one=13
