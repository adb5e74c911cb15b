#!/bin/bash
# posix_spawn, system and popen work from deep inside libraries, start a compartmentalized program,
# report a missing one, and leave the caller's stacks and memory as they were.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=3 one-two=1 two-main=1 main-two=2
