#!/bin/bash
# A signal may land on any instruction of a crossing, and a crossing has no more than it should.
source "$(dirname "$0")/cheri.sh"

declare -A MOST_INSTRUCTIONS=([riscv]=86 [morello]=66)
MOST_WITHIN_COMPARTMENT=14

# address_of FILE SYMBOL
address_of() {
    nm "$1" | awk -v name="$2" '$3 == name { print $1 }'
}

# step MODE CASE START END
step() {
    "$BUILD/libexec/cloison/cloison-machine" pack -o image ./main "$2"
    ../stepper "$1" image "$(address_of main "$3")" "$(address_of main "$4")" \
        "$(address_of "$loader" purecap_linked)" "$(address_of "$loader" purecap_debug)"
}

check_counts() {
    local crossing both in_loader
    step count crossing crossing_start crossing_end >counts
    read -r crossing in_loader <counts
    ((in_loader == 0)) || fail "a crossing enters the loader"
    step count staying staying_start staying_end >counts
    read -r both in_loader <counts
    echo "$target: $crossing instructions to cross and return, $((both - crossing)) to stay" >&2
    ((crossing > 40 && crossing <= MOST_INSTRUCTIONS[$target])) || fail "a crossing takes $crossing"
    ((in_loader == 0 && both - crossing <= MOST_WITHIN_COMPARTMENT)) || fail "staying takes too many"
    if [[ $target == morello ]]; then
        echo "with floating point: $(step count crossing_with_floating crossing_start crossing_end)" >&2
    fi
}

check_every_instruction() {
    local name start size offset names=(returning jumping on_other_stack)
    start=$(address_of "$loader" trampolines_start)
    size=$(readelf -SW "$loader" | sed -n 's/.* \.trampolines  *PROGBITS  *[^ ]* [^ ]* \([^ ]*\) .*/\1/p')
    for ((offset = 0; offset < 0x$size; offset += 4)); do
        printf '%x\n' $((0x$start + offset))
    done >shared
    [[ -s shared ]] || fail "no trampoline code"
    [[ $target != morello ]] || names+=(with_floating)
    for name in "${names[@]}"; do
        step interrupt "$name" window window_end >"$name.pcs"
        echo "$target: $name, interrupted at $(wc -l <"$name.pcs") places" >&2
    done
    ! grep -vxFf <(cat ./*.pcs) shared || fail "those instructions were never interrupted"
}

check() {
    loader=$BUILD/lib/cloison/$target/loader
    build_program
    check_counts
    check_every_instruction
    passes ./main storm
    passes ./main not_a_function
    run ./main unhandled
    ((status == 128 + 14)) || fail "an unhandled alarm gives status $status"
}

cc -O1 -Wall -Wextra -I"$ROOT" -o stepper "$HERE/stepper.c" "$BUILD/obj/libtools.a" -lm -lm
on_each_target check
