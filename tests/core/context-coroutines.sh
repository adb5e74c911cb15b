#!/bin/bash
# Coroutines switch in any order with crossings open, from the program or from a library, and each
# ends by going to its link.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=406 one-two=400 two-main=200 main-two=2
