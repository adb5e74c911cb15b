#!/bin/bash
# A private mapping is closed to a confined library even while it is being made.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
protect one confined
allowed plain
stopped 'writing the heap of main from one' race
