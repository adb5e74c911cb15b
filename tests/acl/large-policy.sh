#!/bin/bash
# A policy too large for the environment reaches the program and its children.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

sources=routes build_way lazy
jq -n '{compartments: [range(5000) | {key: "c\(.)", value: {libraries: ["lib\(.).so"]}}] | from_entries,
        acls: [range(50000) | {subject: "libone.so", permissions: "x", symbols: ["f\(.)"]}]}' \
    >policy.json
expect_allowed env ./main main unused
expect_violation 'executing two_(secret|alias)' env -i ./main call
