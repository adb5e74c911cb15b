#!/bin/bash
# With no /proc to list the mappings, a sweep still finds every pointer and releases the other blocks.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"
source "$ROOT/tests/heap/heap.sh"

need mount-namespace
HERE=$ROOT/tests/heap build sweeps
build_unit
export CLOISON_HEAP_COLORS=2048

without_proc() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    "${UNSHARE[@]}" sh -ec 'mount -n -t tmpfs none /proc; exec "$@"' sh "$@"
}

BY_PAGE=1 expect_output ok without_proc cloison run --heap colored ./sweeps 600
expect_output ok without_proc cloison run --heap quarantine ./sweeps 9000
# Nor does the kernel then say which pages were used.
expect_output ok without_proc "$UNIT" kill=mincore -- cloison run --heap quarantine ./sweeps 9000
