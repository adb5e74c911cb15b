#!/bin/bash
# errno and the rounding mode pass through a crossing both ways, also the first, which makes
# a stack.
source "$(dirname "$0")/../lib.sh"

link_with=-lm check_each_way main-one=4
