#!/bin/bash
# A confined library's repeated scanf, or printf with a writable format, does not take the general path.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
source "$ROOT/tests/support/general-path.sh"

check_formats() {
    protect one confined
    LD_BIND_NOW=1 expect_no_general_path --policy policy.json
}
ways=hardened each_way check_formats

# Nor does a cage's call that gives it no rights. Its ACL still holds for what the C library has called.
check_cage() {
    protect one caged
    amend '.acls = [{subject: "one", permissions: "x",
            symbols: ["*snprintf*", "two_add", "__cxa_finalize"]}] |
        .syscalls = [{subject: "one", allow: []}]'
    expect_no_general_path --policy policy.json
    expect_refusal 134 'policy forbids executing _IO_default_xsputn from one' guarded -3
}
compile_with=-DIS_CAGED ways=hardened each_way check_cage
