#!/bin/bash
# A function that a caged library has left with the C library never comes to be another's code.
# Nor can a cage map its own bytes where the runtime has found a format or a gate. Its thread-local
# variables start afresh at each load, and the old ones are freed.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
sed 's/libplugin\.so/libplugix.so/' libplugin.so >libother.so
protect plugin confined
amend '.acls = [{subject: "plugin", permissions: "rx", compartments: ["[libc]"]}] |
    .syscalls = [{subject: "plugin", allow: ["@memory"]}]'
allowed
expect_output '1 1' guarded other
amend '.compartments.plugin.caged = true'
expect_output '0 0' guarded other
expect_output 0 guarded reload
status=0
guarded >run.out || status=$?
[[ $status == 139 && ! -s run.out ]] || fail "status $status: $(cat run.out)"
