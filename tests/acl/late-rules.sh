#!/bin/bash
# The C library's gates sleep while there is no policy, and wake when a plugin brings one.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

build_way lazy
expect_output $'unchanged\nreached' cloison run ./main getppid

echo '== a policy that only groups wakes nothing, unless it asks for a boundary' >&2
policy '{"compartments": {"both": {"libraries": ["libone.so", "libtwo.so"]}}}'
expect_output b8 cloison run --policy policy.json ./main getppid show
policy '{"compartments": {"[libc]": {"boundary": true}}}'
expect_output e9 cloison run --policy policy.json ./main getppid show

policy "{\"compartments\": {\"plugin\": {\"files\": [\"*-plugin.o\"]}},
         \"acls\": [$(grant plugin x getpid)]}"
cc -shared -o libplugin.so "$SCRATCH"/objects/*/c-plugin.o -B "$(cloison-ld --print-dir)" \
    -Wl,--compartment-policy=policy.json
expect_output $'woken\nreached' cloison run ./main getpid
# The first has room for a jump in its first instruction, and the second needs an island.
for function in getppid a64l; do
    expect_status 134 "^cloison: policy forbids executing $function from libplugin.so:plugin" \
        cloison run ./main $function >out
    [[ $(<out) == woken ]] || fail "the gate of $function: $(<out)"
done
