#!/bin/bash
# Loading takes instructions in proportion to the compartments, symbols and relocations.
source "$(dirname "$0")/cheri.sh"

SLOTS_IN_A_PART=200
MOST_FOR_A_SLOT=800

# Each of ten functions has 15 strings, a variable, its own address, and three imports.
cat >part.S <<'END'
#include "purecap/toolchain/purecap.inc"
#define PASTE(left, right) left##right
#define NAME(left, right) PASTE(left, right)
.macro define own, next, n
variable \own\()_count\n, local
    .quad 0
end \own\()_count\n
function \own\()_print\n
    .rept 15
    string_of A0, "text"
    .endr
    address_of A0, \own\()_count\n
    address_of A0, \own\()_print\n
    invoke \next\()_print\n
    invoke strlen
    tail_invoke write
end \own\()_print\n
.endm
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
    define NAME(part, OWN), NAME(part, NEXT), \n
.endr
END
cat >main.S <<'END'
#include "purecap/toolchain/purecap.inc"
function main
    set A0, 0
    return
end main
END

# instructions PARTS: those of a program with so many compartments.
instructions() {
    local i inputs=()
    for ((i = 0; i < $1; i++)); do
        inputs+=(-UOWN -UNEXT "-DOWN=$i" "-DNEXT=$(((i + 1) % $1))" "part$i=../part.S")
    done
    link_purecap "main$1" ../main.S "${inputs[@]}"
    "$BUILD/libexec/cloison/cloison-machine" run --count "./main$1" 2>&1 | awk '{ print $2 }'
}

check() {
    local few some many early late
    few=$(instructions 2) some=$(instructions 8) many=$(instructions "${LOADING_PARTS:-26}")
    early=$(((some - few) / 6 / SLOTS_IN_A_PART))
    late=$(((many - some) / (${LOADING_PARTS:-26} - 8) / SLOTS_IN_A_PART))
    echo "$target: $many instructions; $early for each early relocation, $late for each late one" >&2
    ((early > 0 && late <= MOST_FOR_A_SLOT)) || fail "a relocation takes $late instructions"
    ((late * 100 <= early * 125)) || fail "the cost of a relocation grows from $early to $late"
}

on_each_target check
