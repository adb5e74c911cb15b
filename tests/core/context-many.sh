#!/bin/bash
# Thousands of coroutines can be suspended inside libraries at once. Those that are abandoned, and
# whose stacks are used again, leave nothing behind.
source "$(dirname "$0")/../lib.sh"

ways="lazy split" check_each_way main-one=25000 one-two=25000 two-main=25000
