# shellcheck shell=bash
# Builds pure-capability programs and runs them. With CHERI_QEMU, QEMU must agree on every run.

source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

need package clang
need package lld

declare -A EMULATOR=([riscv]=qemu-system-riscv64xcheri [morello]=qemu-system-morello)
SOURCE=$HERE/$(basename "$0" .sh).S
ABORTED=134
FAULTED=139

# on_each_target FUNCTION: calls it in a folder of its own, with $target set.
on_each_target() {
    for target in riscv morello; do
        echo "== $target" >&2
        mkdir -p "$target"
        cd "$target" || exit
        "$1"
        cd .. || exit
    done
}

link_purecap() {
    "$ROOT/purecap/toolchain/link" "$target" "$@"
}

# build_program: ./main, and those of libone.so and libtwo.so that the test's source has.
build_program() {
    local part libraries=()
    for part in two one; do
        grep -q "IN_${part^^}" "$SOURCE" || continue
        link_purecap "lib$part.so" "-DIN_${part^^}" "$SOURCE" "${libraries[@]}" "$@"
        libraries=("lib$part.so" "${libraries[@]}")
    done
    link_purecap main -DIN_MAIN "$SOURCE" "${libraries[@]}" "$@"
}

# run ARGUMENT...: `cloison run`. Leaves the files out and err, and $status.
run() {
    local on_qemu=0
    status=0
    { cloison run "$@" >out 2>err || status=$?; } 2>/dev/null
    # QEMU has no colored capabilities.
    [[ -n ${CHERI_QEMU:-} && " $* " != *' colored '* ]] || return 0
    { cloison run --emulator "$CHERI_QEMU/${EMULATOR[$target]}" "$@" >qemu.out 2>qemu.err || on_qemu=$?; } \
        2>/dev/null
    diff <(cat out err; echo "status $status") <(cat qemu.out qemu.err; echo "status $on_qemu") >&2 ||
        fail "QEMU disagrees about: $*"
    echo "QEMU agrees about: $*" >&2
}

# passes ARGUMENT...: the run succeeds, with no message.
passes() {
    run "$@"
    [[ $status == 0 && ! -s err ]] || fail "status $status from $*: $(cat err)"
}

# stops STATUS PATTERN ARGUMENT...
stops() {
    run "${@:3}"
    ((status == $1)) || fail "status $status, not $1, from ${*:3}: $(cat err)"
    says "$2"
}

# faults CAUSE COMPARTMENT ARGUMENT...
faults() {
    stops "$FAULTED" "^cloison: capability fault: $1 violation in $2 at " "${@:3}"
}

# forbids WHAT ARGUMENT...
forbids() {
    stops "$ABORTED" "^cloison: policy forbids $1\$" "${@:2}"
}

says() {
    grep -Eq -- "$1" err || fail "no message matches '$1': $(cat err)"
}

prints() {
    [[ $(cat out) == "$1" ]] || fail "the output is '$(cat out)', not '$1'"
}

# policy JSON: writes policy.json.
policy() {
    echo "$1" >policy.json
}
