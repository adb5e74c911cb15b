# shellcheck shell=bash
# Builds and boots bare images. With CHERI_QEMU, `boot` also requires QEMU to agree.

MACHINE=$BUILD/libexec/cloison/cloison-machine
declare -A START=([riscv]=0x80000000 [morello]=0x40200000)
declare -A EMULATOR=([riscv]=qemu-system-riscv64xcheri [morello]=qemu-system-morello)
declare -A TARGET_FLAGS=(
    [riscv]='--target=riscv64-unknown-elf -march=rv64imac -mcmodel=medany -mno-relax'
    [morello]='--target=aarch64-none-elf -fno-vectorize -fno-slp-vectorize -mstrict-align -mno-outline-atomics'
)

# compile_for TARGET ARGUMENT...
compile_for() {
    # shellcheck disable=SC2086 # Several words.
    clang ${TARGET_FLAGS[$1]} -I"$ROOT" -ffreestanding -Wall -Wextra -Werror "${@:2}"
}

# build_image TARGET IMAGE SOURCE [FLAG]...: SOURCE, after the target's start-up code.
build_image() {
    [[ -e start-$1.o ]] || compile_for "$1" -c "$HERE/start-$1.S" -o "start-$1.o"
    compile_for "$1" -c "${@:3}" -o "$2.o"
    ld.lld -N -Ttext="${START[$1]}" "start-$1.o" "$2.o" -o "$2"
}

# boot TARGET IMAGE: prints the image's output, and fails unless its status is 0.
boot() {
    "$MACHINE" boot --limit 50000000 "$2" >"$2.out" || fail "$2: status $?: $(cat "$2.out")"
    if [[ -n ${CHERI_QEMU:-} ]]; then
        "$MACHINE" boot --emulator "$CHERI_QEMU/${EMULATOR[$1]}" "$2" >"$2.qemu" ||
            fail "$2: status $? on QEMU: $(cat "$2.qemu")"
        diff "$2.out" "$2.qemu" >&2 || fail "$2: QEMU prints something else"
    fi
    cat "$2.out"
}

# build_driver NAME: a host program, from NAME.c and the machine.
build_driver() {
    gcc -std=gnu11 -D_GNU_SOURCE -O1 -Wall -Wextra -Werror -I"$ROOT" "$HERE/$1.c" \
        "$BUILD/obj/libtools.a" -lm -o "$1"
}
