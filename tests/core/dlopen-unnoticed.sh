#!/bin/bash
# When Cloison analyses a library that it has not seen, or watches for --stats, the program notices
# no child, no SIGCHLD and no new descriptor.
source "$(dirname "$0")/../lib.sh"

build_way lazy
CLOISON_CACHE=$PWD/first expect_output '' cloison run ./main
CLOISON_CACHE=$PWD/second expect_output '' cloison run --stats stats.json ./main
check_crossings stats.json main-plugin=1
