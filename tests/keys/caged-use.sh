#!/bin/bash
# A caged library can do ordinary work; and one that cannot be caged is refused with the reason.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_use() {
    protect one caged "$(share one r main data)"
    expect_refusal 125 'cannot be caged: the policy must limit it with both' guarded
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"],
            symbols: ["two_double", "main_add"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "openat"]}]'
    if [[ $way == fixed ]]; then
        expect_refusal 125 'cannot be caged: .* without -z relro' guarded
        return
    fi
    expect_output "$(./main)" guarded
    if has guard-regions; then
        expect_output "$(./main threads)" guarded threads
        run_with='--heap quarantine' expect_output "$(./main threads)" guarded threads
    else
        expect_refusal 125 '"caged" needs Linux 6.13 in a program that has threads' guarded threads
    fi
    amend '.compartments.main = {libraries: ["main"], caged: true}'
    expect_refusal 125 'cannot be caged: it is the program' guarded
}
link_with=-lm ways='lazy fixed hardened clang' each_way check_use
