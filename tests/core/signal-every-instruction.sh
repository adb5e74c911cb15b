#!/bin/bash
# A crossing is single-stepped, and then repeated with a signal at each instruction of both legs.
# The handler, in the program or in the callee and on either stack, crosses too and returns.
source "$(dirname "$0")/../lib.sh"

need ptrace
check_handlers() {
    local handler
    for handler in "$@"; do
        same_as_native ./main "$handler"
    done
}
ways=lazy each_way check_handlers program library alternate
ways="no-plt split" each_way check_handlers program
