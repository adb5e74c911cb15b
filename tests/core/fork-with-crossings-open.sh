#!/bin/bash
# The child of a fork that is made two libraries deep returns through the open crossings and makes
# new ones, and fork handlers run in their own compartments. The report counts the first process
# only.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=13 one-two=8 two-main=4 main-two=8 libc-one=5..
