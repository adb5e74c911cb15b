#!/bin/bash
# A callee reads and writes locals whose addresses it is given, however far they are passed on.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=1 one-two=1
