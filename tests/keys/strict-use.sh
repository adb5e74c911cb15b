#!/bin/bash
# A strict library can do ordinary work; and one that cannot be strict is refused with the reason.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_use() {
    protect one strict "$(share one r main data)"
    expect_refusal 125 'cannot be strict: the policy must limit it with both' guarded
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"],
            symbols: ["two_double", "main_add"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "openat"]}]'
    if [[ $way == fixed ]]; then
        expect_refusal 125 'cannot be strict: .* without -z relro' guarded
        return
    fi
    expect_output "$(./main)" guarded
    if has guard-regions; then
        expect_output "$(./main threads)" guarded threads
        run_with='--heap quarantine' expect_output "$(./main threads)" guarded threads
    else
        expect_refusal 125 '"strict" needs Linux 6.13 in a program that has threads' guarded threads
    fi
    amend '.compartments.main = {libraries: ["main"], strict: true}'
    expect_refusal 125 'cannot be strict: it is the program' guarded
}
link_with=-lm ways='lazy fixed hardened clang' each_way check_use
