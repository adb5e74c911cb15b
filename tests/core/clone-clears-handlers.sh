#!/bin/bash
# CLONE_CLEAR_SIGHAND, which posix_spawn uses from glibc 2.38, resets the program's handlers in the
# child. What was ignored stays so, and the runtime keeps the handlers that it needs.
source "$(dirname "$0")/../lib.sh"

ways=lazy check_each_way main-one one-main=0..

need syscall-dispatch
echo '{"syscalls": [{"subject": "libone.so", "allow": []}]}' >filtered.json
ways=lazy run_with="--policy $PWD/filtered.json" check_each_way main-one one-main=0..
