#!/bin/bash
# A caller sees the results, and nothing else of its callee's registers.
source "$(dirname "$0")/../lib.sh"
sources=registers ways="lazy no-plt fixed split" arguments=return check_each_way main-one=13
