#!/bin/bash
# Threads that do not come from the program's pthread_create have stacks of their own and cross:
# those of timers, asynchronous I/O and thrd_create.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=14 one-two=7 two-main=7
