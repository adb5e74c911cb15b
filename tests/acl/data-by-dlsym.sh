#!/bin/bash
# dlsym does not hand out a variable that the caller may not import.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_lookup() {
    restrict_one dlsym
    expect_violation 'accessing two_number from libone.so' ./main
    restrict_one dlsym two_number
    expect_allowed ./main
}
sources=data ways='lazy fixed' each_way check_lookup
