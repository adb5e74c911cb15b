#!/bin/bash
# Each relocation gives a capability to one symbol, with no more rights than that symbol needs.
source "$(dirname "$0")/cheri.sh"

declare -A TYPES=([riscv]='00000005 000000c1' [morello]='0000e800 0000e801 0000e802 0000e803 0000e808')
LENIENT=(--unresolved-symbols=ignore-all -z undefs)

check() {
    local name type
    build_program "${LENIENT[@]}" --export-dynamic
    for type in ${TYPES[$target]}; do
        readelf -rW main | grep -E "^[0-9a-f]{16} +[0-9a-f]{8}$type " >/dev/null ||
            fail "no relocation of type $type"
    done
    [[ $target != riscv ]] || readelf -dW main | grep 7000c000 >/dev/null || fail "no __cap_relocs"

    passes ./main values
    passes ./main functions
    for name in past_import before_import past_own; do
        faults bounds main ./main "$name"
    done
    for name in write_{imported,own,relocated}_constant write_code run_data; do
        faults permission main ./main "$name"
    done
    faults '(tag|bounds)' main ./main read_library_by_code
    stops 127 '^cloison: ./main: undefined symbol: missing_function$' ./main call_missing

    link_purecap libtwo.so -DIN_TWO "$SOURCE" --hash-style=sysv --strip-debug
    passes ./main functions
    link_purecap lacking -DIN_MAIN -DIMPORTS_MISSING_VARIABLE "$SOURCE" libone.so libtwo.so "${LENIENT[@]}"
    stops 127 'undefined symbol: missing_variable$' ./lacking values
    link_purecap inside -DIN_MAIN -DPOINTS_INTO_FUNCTION "$SOURCE" libone.so libtwo.so "${LENIENT[@]}"
    stops 125 'refers to the middle of the function two_function$' ./inside values
}

on_each_target check
