#!/bin/bash
# Cancellation ends a wait that the runtime makes for a thread, or is just about to, and leaves
# alone one that is no cancellation point. From 2.41, glibc tells which by the thread's address.
source "$(dirname "$0")/../lib.sh"

ways=lazy check_each_way main-one=61 one-main=61
ways=lazy run_with='--heap quarantine' check_each_way main-one=61 one-main=61

need syscall-dispatch
echo '{"syscalls": [{"subject": "libone.so", "allow": []}]}' >filtered.json
ways=lazy run_with="--policy $PWD/filtered.json" check_each_way main-one=61 one-main=61
