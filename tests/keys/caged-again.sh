#!/bin/bash
# Of a cage's calls, none that crosses or has a hook is remembered as one that stays.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

link_one_with=-Wl,-z,relro build_way lazy
protect one caged
amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]", "main"]}] |
    .syscalls = [{subject: "one", allow: ["@memory"]}]'
allowed
