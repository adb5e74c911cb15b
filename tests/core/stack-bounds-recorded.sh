#!/bin/bash
# Bounds that a library records once still hold when it is re-entered, in a signal handler and after
# a coroutine has run; on the coroutine it is outside them, as it is natively.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one one-main
