#!/bin/bash
# Seccomp's strict mode lets a thread cross, read, write and exit, and ends it for anything else.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

KILLED=137
build_way lazy
build_unit
# A process that has a filter cannot enter it.
"$UNIT" fail=reboot -- cloison run ./main prctl break
need no-seccomp-filter
for mode in "${MODES[@]}"; do
    use_mode "$mode" libone.so
    same_as_native ./main prctl exit
    ends_with=$KILLED same_as_native ./main seccomp break
    same_as_native ./main prctl thread
done
