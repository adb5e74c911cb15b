#!/bin/bash
# A timer's handler switches between coroutines that do nothing but cross.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one one-two two-main one-main=0..
