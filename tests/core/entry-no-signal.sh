#!/bin/bash
# A function whose entry has no room for a jump reaches its gate with no signal: one that loops back
# into its first bytes, one with no unwind table, and one with two switches.
source "$(dirname "$0")/../lib.sh"

ways='lazy hardened split' check_each_way main-one=7 main-two=7 two-one=7
