# shellcheck shell=bash
# Compiles C for the CHERI targets, and compares what it does with a native build.

source "$(dirname "${BASH_SOURCE[0]}")/../cheri/cheri.sh"

need package libclang-22-dev
[[ -x $BUILD/bin/cloison-cc && -e $BUILD/lib/cloison/include ]] || need mirror musl
command -v cloison-cc >/dev/null || fail "there is no cloison-cc; run make cc"

SOURCE=$HERE/$(basename "$0" .sh).c

compile() {
    cloison-cc --target="$target" "$@"
}

# agrees_with_native [OPTION]...: the test's source prints the same natively, and at -O0 and -O2.
agrees_with_native() {
    local level
    gcc -w -funsigned-char -o native "$SOURCE" "$@" -lm
    ./native >expected
    for level in -O0 -O2; do
        compile -Wall -Wextra -Werror "$level" -o main "$SOURCE" "$@"
        passes ./main
        diff expected out >&2 || fail "the output at $level is not the native one"
    done
}

# refuses PATTERN ARGUMENT...: the compiler fails with that message, and makes no output.
refuses() {
    ! compile -o refused "${@:2}" 2>err || fail "it accepted ${*:2}"
    says "$1"
    [[ ! -e refused ]] || fail "it left an output for ${*:2}"
}
