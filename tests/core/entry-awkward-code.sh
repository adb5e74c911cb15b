#!/bin/bash
# A function crosses once and computes the same whatever its first bytes hold: a loop's head, a
# branch, a call, an address relative to itself, or the start of the next function.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=18 one-main=2
