#!/bin/bash
# Both commands explain themselves, and refuse a wrong command line with status 125.
source "$(dirname "$0")/inspect.sh"

cloison check --help | grep '^usage: cloison check .*--json'
cloison graph --help | grep '^usage: cloison graph .*--format'
expect_status 125 '^cloison: give a policy or a program' cloison check
expect_status 125 '^cloison: give a program' cloison graph --policy /dev/null
expect_status 125 "^cloison: unknown option --format; see 'cloison check --help'" \
    cloison check --format json sh
expect_status 125 '^cloison: unknown option -xy' cloison graph sh -xy
expect_status 125 '^cloison: --policy needs a value' cloison check sh --policy
expect_status 125 "^cloison: the format is dot or json, not 'svg'" cloison graph --format=svg sh
expect_status 125 "^cloison: give one program.*'script'" cloison check sh script
expect_status 125 '^cloison: cannot write the report: No space' cloison check sh >/dev/full

echo 'int main() { return 0; }' | program ./-odd
PATH=.:$PATH report 0 -- -odd
check_json report.json '.program == "./-odd"'
