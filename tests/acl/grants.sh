#!/bin/bash
# A function needs x, from a glob on its name or on its compartment. Grants add up across rules and
# files, and a function with no exported name is judged too.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

sources=routes build_way lazy
rule() {
    policy "{\"acls\": [{\"subject\": \"libone.*\", $1}]}"
}

rule '"permissions": "x", "symbols": ["two_s?cr[a-e]*"]'
expect_allowed ./main call alias
expect_violation 'executing .* from libone.so' ./main hidden
rule '"permissions": "x", "compartments": ["libtwo.so"]'
expect_allowed ./main call hidden
expect_violation 'executing dlsym from libone.so' ./main dlsym
rule '"permissions": "x", "object": {"type": "symbol", "name": "two_secret"}'
expect_allowed ./main call
for permissions in rw ''; do
    rule "\"permissions\": \"$permissions\", \"symbols\": [\"*\"], \"compartments\": [\"*\"]"
    expect_violation 'executing two_(secret|alias)' ./main call
done

rule '"permissions": "x", "compartments": ["[libc]"]'
mv policy.json libc.json
rule '"permissions": "x", "symbols": ["two_secret"]'
run_with='--policy libc.json --policy policy.json' same_as_native ./main dlsym
