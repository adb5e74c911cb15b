#!/bin/bash
# A coroutine's function hands its stack arguments on by a tail call, although no call of libc's
# comes before its return address to say how many there are.
source "$(dirname "$0")/../lib.sh"

ways='lazy hardened' check_each_way one-two=1 main-one=0..1
