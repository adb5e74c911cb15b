#!/bin/bash
# No signal leaves the registers of the code that signs a jmp_buf where a caged library can read them.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
read -r start size _ < <(nm -S "$BUILD/lib/cloison/libcloison-rtld.so" | grep -E ' hash_of(\.|$)')
protect one confined "$(share one r main data)"
amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"], symbols: ["where_it_returns"]}] |
    .syscalls = [{subject: "one", allow: ["@memory"]}]'
allowed "$start" "$size"
amend '.compartments.one.caged = true'
expect_output '' guarded "$start" "$size"
