#!/bin/bash
# A variable belongs to the library that defines it, even when the program holds a copy.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_owner() {
    policy '{"acls": [{"subject": "libone.so", "permissions": "r", "compartments": ["libtwo.so"]}]}'
    expect_allowed ./main
    policy '{"acls": [{"subject": "libone.so", "permissions": "r", "compartments": ["main"]}]}'
    expect_violation 'accessing two_number from libone.so' ./main
}
sources=data ways='lazy fixed clang' compile_with=-DVARIABLE=two_number each_way check_owner
