#!/bin/bash
# libraries can also join compartments that the linker placed in one object.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_parts() {
    policy '{"compartments": {"one": {"libraries": ["*:one", "*:two"]}}}'
    expect_output 'apart shared' cloison run --policy policy.json --stats stats.json ./main
    check_crossings stats.json main-one=3 one-main=1
}
sources=groups ways='split split-library' each_way check_parts
