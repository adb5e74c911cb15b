#!/bin/bash
# Each relocation gives a capability to one symbol, with no more rights than that symbol needs.
source "$(dirname "$0")/cheri.sh"

declare -A TYPES=([riscv]='00000005 000000c1' [morello]='0000e800 0000e801 0000e802 0000e803 0000e808')
LENIENT=(--unresolved-symbols=ignore-all -z undefs)

# is_refused IMPORT CAUSE
is_refused() {
    link_purecap refused -DIN_MAIN "-DALSO_IMPORTS=$1" "$SOURCE" libone.so libtwo.so "${LENIENT[@]}"
    stops 125 "$2" ./refused values
}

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
    passes ./main ends
    passes ./main label
    for name in past_import before_import past_own past_end; do
        faults bounds main ./main "$name"
    done
    for name in write_{imported,own,relocated}_constant write_code run_data; do
        faults permission main ./main "$name"
    done
    faults '(tag|bounds)' main ./main read_library_by_code
    stops 127 '^cloison: ./main: undefined symbol: missing_function$' ./main call_missing
    stops 127 '^cloison: ./main: undefined symbol: missing_variable$' ./main read_missing

    if [[ $target == riscv ]]; then
        python3 "$HERE/edit.py" function-addresses main
        passes ./main values
    fi

    link_purecap libtwo.so -DIN_TWO "$SOURCE" --hash-style=sysv --strip-debug
    passes ./main functions
    is_refused two_function+4 'refers to the middle of the function two_function$'
    is_refused two_unpadded 'two_unpadded is not aligned and padded enough'
    is_refused two_misleads 'the resolver of two_misleads did not return a function of its own'
}

on_each_target check
