#!/bin/bash
# Starting a program another way does not take it out of its policy.
source "$(dirname "$0")/../lib.sh"
source "$HERE/cli.sh"
build_sample
echo '{"acls": [{"subject": "main", "permissions": "r", "symbols": ["*"]}]}' >policy.json
run=(cloison run --policy policy.json --)

ln -s main other-name
expect_status 134 'policy forbids' "${run[@]}" ./other-name
expect_status 1 'other-name' cloison check --policy policy.json ./other-name

ln -s /lib64/ld-linux-x86-64.so.2 loader
expect_status 134 'policy forbids' "${run[@]}" ./loader ./main

expect_failure 'free of the policy' "${run[@]}" env cloison run ./main
