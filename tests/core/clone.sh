#!/bin/bash
# A child of clone crosses from the stack that it was given, whether it shares its parent's memory
# or not.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one=2.. main-two=2 one-two=0.. two-main=0..
