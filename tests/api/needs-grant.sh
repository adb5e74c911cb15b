#!/bin/bash
# The privileged calls are denied to a compartment that no rule grants them to, though it is
# otherwise unrestricted.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

sources=trusted-stack build_way lazy
denied='policy forbids executing dl_c18n'
expect_refusal 134 "${denied}_get_trusted_stack from libone.so" cloison run ./main read

grant_main() {
    echo "{\"acls\": [{\"subject\": \"main\", \"permissions\": \"x\", \"symbols\": [\"$1\"],
                       \"compartments\": [\"[libc]\", \"libone.so\", \"libtwo.so\"]}]}" >policy.json
}
grant_main dl_c18n_get_trusted_stack
expect_refusal 134 "${denied}_unwind_trusted_stack from main" \
    cloison run --policy policy.json ./main unwind
expect_refusal 134 "${denied}_pop_trusted_stack from main" \
    cloison run --policy policy.json ./main stale pop
grant_main 'dl_c18n_*'
expect_output reached cloison run --policy policy.json ./main unwind
expect_refusal 134 "${denied}_get_trusted_stack from libone.so" \
    cloison run --policy policy.json ./main read
