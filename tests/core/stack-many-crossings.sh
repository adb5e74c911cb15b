#!/bin/bash
# As many crossings can be open at once as the smallest frames allow natively.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 8192
ways="lazy split" check_each_way main-one=2 one-two=480000 two-one=480000
