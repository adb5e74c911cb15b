#!/bin/bash
# Closing a plugin runs its atexit handlers and forgets its fork handlers, so the program can
# still fork and exit.
source "$(dirname "$0")/../lib.sh"

check_each_way plugin-one=3
