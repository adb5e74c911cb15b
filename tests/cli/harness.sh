#!/bin/bash
# The tests' own checks notice other output, a report with no crossings, a wrong count and a
# crossing that is not listed.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
cloison run --stats stats.json ./main >out
check_crossings stats.json "${SAMPLE_CROSSINGS[@]}"
in_subshell() {
    ("$@")
}
expect_failure 'main-one crosses 4 times, not 5' \
    in_subshell check_crossings stats.json main-one=5.. one-two two-main
expect_failure 'two-main crosses 3 times, and never' \
    in_subshell check_crossings stats.json main-one one-two
expect_failure 'other output' in_subshell same_as_native ./main
echo '{"version": 1, "transitions": 0, "compartments": [], "edges": []}' >stats.json
expect_failure 'main-one crosses 0 times' in_subshell check_crossings stats.json main-one
