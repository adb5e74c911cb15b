#!/bin/bash
# A jump drops only the crossings above its target, so the rest return normally: to a library, to
# each of several open entries of one compartment, and within a compartment.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=21 one-two=17 two-main=16 main-two=2
