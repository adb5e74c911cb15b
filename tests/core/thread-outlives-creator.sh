#!/bin/bash
# A thread can start after the thread that created it has ended.
source "$(dirname "$0")/../lib.sh"

ways=lazy check_each_way main-one=200
