#!/bin/bash
# No capability to a freed block reaches the next one there: by its color, or by a sweep.
source "$(dirname "$0")/cheri.sh"

# check_either OPTION...
check_either() {
    passes "$@" ./main interface
    faults bounds main "$@" ./main overflow
    stops "$ABORTED" '^cloison: double free: the block of 48 bytes' "$@" ./main double_free
    says 'passed to free by main'
    stops "$ABORTED" 'invalid free: .* is not the start of its block' "$@" ./main free_inside
    stops "$ABORTED" 'invalid free: .* has less than the rights' "$@" ./main free_part
    stops "$ABORTED" 'invalid free: .* is not a valid capability' "$@" ./main free_address
    stops "$ABORTED" 'invalid free: .* is in no block' "$@" ./main free_variable
    CLOISON_HEAP_COLORS=1024 passes "$@" ./main swept
}

check_colors() {
    local colored=(--heap colored ./main) name
    check_either --heap colored
    passes "${colored[@]}" reused_at_once
    for name in stale_write recolored stale_read; do
        stops "$ABORTED" '^cloison: use after free: ' "${colored[@]}" "$name"
    done
    says 'freed by main'
    says 'used by libone.so at one_reads$'
    passes "${colored[@]}" stale_system_call
    CLOISON_HEAP_COLORS=1024 stops "$ABORTED" '^cloison: use after free: ' "${colored[@]}" swept_read
    CLOISON_HEAP_COLORS=1024 passes "${colored[@]}" no_color_left
    # With colors to spare there is no sweep, so the tags stay.
    stops 132 'illegal instruction in main at swept' "${colored[@]}" swept
}

check() {
    build_program
    check_either
    stops 132 'illegal instruction in main at reused_at_once' ./main reused_at_once
    stops "$FAULTED" 'a sweep untags each pointer to a freed block' ./main swept_read
    if [[ $target == riscv ]]; then
        check_colors
    else
        stops 125 'colored' --heap colored ./main interface
    fi
}

on_each_target check
