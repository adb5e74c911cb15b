#!/bin/bash
# An export list keeps a function from every caller but those it names, in JSON and in CheriBSD's
# text format.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

sources=routes build_way lazy
check_only_main() {
    expect_allowed ./main main hidden
    expect_violation 'executing two_(secret|alias) from (libone.so|user)' ./main given
    expect_violation 'executing two_(secret|alias) from (libone.so|user)' ./main alias
}
policy '{"exports": [{"owner": "libtwo.so", "symbols": ["two_secret"], "to": ["main"]}]}'
check_only_main
printf '%b\n' 'Version 1' 'compartment vault' '\tlibtwo.so' 'compartment user' '\tlibone.so' \
    'compartment program' '\tmain' 'callee vault' 'export to program' '\ttwo_secret' >policy.json
check_only_main
