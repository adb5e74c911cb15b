#!/bin/bash
# The registers that the runtime saves for one compartment cannot be read by one that is kept from it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

stays_secret() {
    local route
    for route; do
        reaches_unguarded "$route"
        expect_output cleared guarded "$route"
    done
}

check_policy() {
    protect "$@"
    stays_secret crossing child runtime_registers
    expect_output cleared guarded system_call
    allowed return_address
    stopped "using Cloison's own state" trusted_frame
    expect_refusal 134 "using Cloison's own state" guarded runtime_as_reader
    stays_secret signal handler handler_on_own_stack signal_stack
    amend '.paths = [{subject: "*two*", permissions: "r", allow: ["*"]}]'
    run_with='--heap quarantine' stays_secret waiting_call
}

check() {
    mkfifo fifo
    check_policy one confined
    stays_secret mid_crossing
    protect one caged
    amend '.acls = [{subject: "one", permissions: "rx", symbols: ["*"]}] | .syscalls = [{subject: "one", allow: ["@memory"]}]'
    expect_refusal 134 "using Cloison's own state" guarded return_address
    check_policy two private
    protect two private "$(share main rw two stack)"
    stays_secret frame_check
    amend '.acls = [{subject: "libone.so", permissions: "rx", symbols: ["*", "dl_c18n_*"]}]'
    expect_output cleared guarded api
    amend '.compartments.two.private = false | .shares = []'
    allowed api
}
# A lazy binding takes a signal, whose frame would cover the one that is looked for.
ways=hardened link_with="-L$BUILD/lib -lcloison -Wl,-rpath,$BUILD/lib" each_way check
