#!/bin/bash
# Coroutines that switch stacks by themselves call libraries and are called back.
source "$(dirname "$0")/../lib.sh"

sources=coroutine-own-switch arguments=between \
    check_each_way main-one=2999 one-two=2998 two-main=2998 one-main=1 main-two=3000
