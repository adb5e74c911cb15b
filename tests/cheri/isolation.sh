#!/bin/bash
# A library cannot reach its caller's stack, the Trusted Stack or a trampoline, or forge a return.
source "$(dirname "$0")/cheri.sh"

# is_stopped CAUSE ATTEMPT
is_stopped() {
    if [[ $1 == illegal ]]; then
        stops 132 "^cloison: illegal instruction in libone.so at $2" ./main "_$2" "$address"
    else
        faults "$1" libone.so ./main "_$2" "$address"
    fi
}

check() {
    build_program
    address=$(nm "$BUILD/lib/cloison/$target/loader" | awk '$3 == "trampolines_load_stack" { print $1 }')
    address=$((0x$address))
    is_stopped tag stack_by_address
    is_stopped '(tag|bounds)' stack_by_own_stack
    is_stopped bounds stack_above_own
    is_stopped tag stack_by_widening
    is_stopped tag stack_by_default_capability
    is_stopped seal trampoline_read
    is_stopped seal trampoline_read_by_link
    is_stopped tag trampoline_entered_late
    is_stopped tag trampoline_entered_by_address
    is_stopped tag return_moved
    is_stopped '(tag|bounds)' return_by_address
    passes ./main lent_link
    passes ./main made_pointer
    if [[ $target == riscv ]]; then
        is_stopped seal trusted_stack_read
        is_stopped tag trusted_stack_opened
        is_stopped permission trusted_stack_replaced
    else
        is_stopped illegal trusted_stack_read
        is_stopped illegal trusted_stack_opened
        is_stopped illegal trusted_stack_replaced
    fi
}

on_each_target check
