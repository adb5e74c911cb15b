#!/bin/bash
# The verdict on a name holds for each library of that name.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

build_way lazy
mkdir first second
cp libplugin.so first
cp libplugin.so second

echo '== a closed page is not taken for confinement' >&2
cheritree --at plugin_read --find abcde-secret ./main closed >out
expect_text out 'libplugin.so cannot read the secret' 'It is not confined: those pages are closed'

need keys
echo '{"unlisted": "confined"}' >policy.json
cloison run --policy policy.json ./main
expect_status 1 '2 compartments are called libplugin.so' \
    cheritree --policy policy.json --at plugin_read --find abcde-secret ./main >out
expect_text out 'what its protection keys allow' 'libplugin.so can read the secret'

echo '== declared by their paths, they are told apart' >&2
echo '{"compartments": {"first": {"libraries": ["*first/libplugin.so"], "confined": true},
    "second": {"libraries": ["*second/libplugin.so"], "confined": true}}}' >policy.json
reach --policy policy.json --at plugin_read --from first --find abcde-secret ./main
expect_text reach.out 'first cannot read the secret'
if grep 'not confined' reach.out; then fail "it is confined"; fi
