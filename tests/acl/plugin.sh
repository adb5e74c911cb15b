#!/bin/bash
# Rules hold for a library that is opened later, as a caller and as a target, for functions and
# variables, and it can join a group.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

restrict_plugin() {
    policy "{\"acls\": [$(grant libplugin.so rx "$@")]}"
}
check_plugin() {
    restrict_plugin two_number
    expect_violation 'executing two_add from libplugin.so' ./main
    restrict_plugin two_add
    expect_violation 'accessing two_number from libplugin.so' ./main
    restrict_plugin two_add two_number
    expect_allowed ./main
    restrict_one
    expect_violation "executing plugin_answer from $ONE" ./main

    policy '{"compartments": {"two": {"libraries": ["libtwo.so", "libplugin.so"]}},
             "acls": [{"subject": "two", "permissions": "x", "symbols": ["none"]}]}'
    expect_allowed ./main
    check_crossings stats.json main-one=1 one-two=1
}
ways=$SEPARATE_WAYS each_way check_plugin
