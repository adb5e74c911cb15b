# shellcheck shell=bash
# Sourced first by every test: strict mode, the project's paths and a fresh scratch folder.

set -euo pipefail

HERE=$(cd "$(dirname "$0")" && pwd)
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-build}
[[ $BUILD == /* ]] || BUILD=$ROOT/$BUILD
export HERE ROOT BUILD PATH="$BUILD/bin:$PATH" LC_ALL=C

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# has NEED [ARGUMENT]...: the machine has it; if not, $lack says why. support/lacks lists the needs.
has() {
    lack=$("$ROOT/tests/support/lacks" "$@") || fail "cannot tell whether the machine has $*"
    [[ -z $lack ]]
}

# need NEED [ARGUMENT]...: skips the rest of the test on a machine that lacks it. This is the only
# way to skip, and tests/run asks the machine again.
need() {
    has "$@" && return
    echo "SKIP [$*]: $lack" >&2
    exit 77
}

# expect_failure PATTERN COMMAND...: COMMAND fails and its standard error matches PATTERN.
# Its exit status is left in $failure_status and its messages in the file failure.err.
expect_failure() {
    local pattern=$1
    shift
    failure_status=0
    "$@" 2>failure.err || failure_status=$?
    cat failure.err >&2
    ((failure_status != 0)) || fail "succeeded, but should have failed: $*"
    grep -Eaq -- "$pattern" failure.err || fail "no message matches '$pattern': $*"
}

# expect_status STATUS PATTERN COMMAND...: expect_failure, with that exit status.
expect_status() {
    local wanted=$1
    shift
    expect_failure "$@"
    ((failure_status == wanted)) || fail "exit status $failure_status, not $wanted: ${*:2}"
}

# Under strict mode a test would otherwise stop without saying where.
set -o errtrace
trap 'echo "FAIL: ${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR

# Many tests end a process with a signal on purpose.
ulimit -S -c 0

SCRATCH=$(realpath "$(mktemp -d "${TMPDIR:-/tmp}/cloison-test.XXXXXX")")
if [[ -n ${KEEP_SCRATCH:-} ]]; then
    echo "scratch folder: $SCRATCH" >&2
else
    trap 'chmod -R u+rwX "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
fi
export CLOISON_CACHE=${CLOISON_CACHE:-$SCRATCH/cache}
mkdir "$SCRATCH/work"
cd "$SCRATCH/work"

source "$ROOT/tests/support/compare.sh"
source "$ROOT/tests/support/ways.sh"
