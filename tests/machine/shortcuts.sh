#!/bin/bash
# Stretches, variants and known bounds change nothing that a program can see.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

build_driver shortcuts
./shortcuts "${SHORTCUT_PROGRAMS:-10000}" >&2
