#!/bin/bash
# Compressed bounds hold what was asked for, round by little, and never grow.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

build_driver bounds
./bounds
