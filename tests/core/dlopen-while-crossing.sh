#!/bin/bash
# Threads go on crossing while others open, search and close libraries.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one one-two two-main main-plugin=40 plugin-one=40
