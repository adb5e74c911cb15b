#!/bin/bash
# Thread-local variables work in each model, and stay closed to other compartments.
source "$(dirname "$0")/cheri.sh"

# build MODEL
build() {
    local file
    link_purecap libtwo.so -DIN_TWO "-DMODEL=$1" "$SOURCE"
    link_purecap libone.so -DIN_ONE "-DMODEL=$1" "$SOURCE" libtwo.so
    link_purecap main -DIN_MAIN "-DMODEL=$1" "$SOURCE" libone.so libtwo.so \
        --unresolved-symbols=ignore-all -z undefs
    for file in libtwo.so libone.so main; do
        python3 "$HERE/edit.py" thread-model "$file" "$1"
    done
}

# grant PERMISSIONS SYMBOL: all that main may use besides functions.
grant() {
    policy '{"version": 1, "acls": [
        {"subject": "main", "permissions": "x", "symbols": ["strcmp", "one_call_back", "two_count"]},
        {"subject": "main", "permissions": "'"$1"'", "symbols": ["'"$2"'"]}]}'
}

check_model() {
    build "$1"
    passes ./main values
    passes ./main after_jump
    faults bounds main ./main past_import
    faults bounds libone.so ./main into_neighbour
    grant rw two_zeros
    forbids 'accessing two_counter from main' --policy policy.json ./main values
    python3 "$HERE/edit.py" own-thread-variables libtwo.so
    passes ./main values
}

check() {
    check_model GENERAL_DYNAMIC
    [[ $target != riscv ]] || passes ./main own_pair
    grant r two_counter
    passes --policy policy.json ./main values
    faults permission main --policy policy.json ./main write_import

    check_model INITIAL_EXEC
    grant r two_counter
    stops 125 'main may only read two_counter, but would reach it by a thread pointer' \
        --policy policy.json ./main values
    grant rw two_counter
    stops 125 'the thread pointer of main would also reach thread-local variables of libtwo.so' \
        --policy policy.json ./main values
    policy '{"version": 1, "trusted": [{"subject": "main", "symbols": ["two_count"]}]}'
    stops 125 'the policy trusts a function of libtwo.so' --policy policy.json ./main values
    cheritree --kill --at one_call_back --json report.json ./main values >/dev/null
    jq -e '[.intervals[].name | select(test("thread-local"))] == ["the thread-local storage of libone.so"]' \
        report.json >/dev/null || fail "cheritree does not show what the thread pointer reaches"
}

on_each_target check
