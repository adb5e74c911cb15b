#!/bin/bash
# Programs that the program executes have compartments and the same policy, unless --no-follow is
# given, when they see nothing of Cloison.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
expect_output $'compartments\ncompartments' cloison run ./main exec env -i sh -c './main; true'
expect_output $'compartments\nnative' cloison run --no-follow ./main exec ./main
expect_output $'compartments\nnative' cloison run --no-follow ./main exec sh -c './main; true'
expect_output "$(env -u _ env)" env -u _ cloison run --no-follow env env
expect_output $'compartments\ncompartments' cloison run ./main exec cloison run ./main

# The policy is the one that was read at the start.
echo '{"acls": [{"subject": "libone.so", "permissions": "x", "symbols": ["none"]}]}' >policy.json
expect_output native cloison run --no-follow --policy policy.json env ./main
expect_status 134 'policy forbids executing two_call' \
    cloison run --policy policy.json sh -c "rm policy.json; cd /; exec env -i '$PWD/main'"
