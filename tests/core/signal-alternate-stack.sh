#!/bin/bash
# A handler with SA_ONSTACK runs on the program's alternate stack and calls libraries from there.
# sigaltstack reports that stack, and whether it is in use.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=12 one-two=12 two-main=12
