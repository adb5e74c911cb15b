#!/bin/bash
# The console's streams, each way to end, and the refusal of bad images and emulators.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

# program TARGET IMAGE STATEMENTS
program() {
    cat >"$2.c" <<END
void put(char), leave(int);
void say(const char *text) { while (*text) put(*text++); }
void compute(void) { $3; }
END
    build_image "$1" "$2" "$2.c" -O1
}

for target in riscv morello; do
    program $target streams 'say("out\377\377\n\377\002err\n\377\001end"); leave(7)'
    expect_status 7 '^err$' "$MACHINE" boot streams >output
    printf 'out\377\nend' | cmp - output

    program $target wild '*(volatile char *)0x20 = 0'
    expect_status 125 'halted: .* outside memory at 0x[48]0.* \(address 0x20\)' "$MACHINE" boot wild
    program $target asleep '__asm__("wfi")'
    expect_status 125 'halted: wait that nothing can end' "$MACHINE" boot asleep

    expect_status 125 'does not run .* code' "$MACHINE" boot --emulator /bin/true streams
done

program morello upwards '__asm__("msr fpcr, %0; fmov d0, d1; fadd d0, d0, d0" :: "r"(1L << 22))'
expect_status 125 'halted: illegal instruction' "$MACHINE" boot --log log upwards
[[ $(grep -B1 -m1 illegal log) == *fadd* ]]

program riscv killed 'say("\377\003"); leave(128 + 6)'
python3 -c 'import subprocess, sys; assert subprocess.call(sys.argv[1:]) == -6' "$MACHINE" boot killed
expect_status 125 "cannot pass on the program's output" "$MACHINE" boot streams >/dev/full

expect_status 125 'missing: No such file' "$MACHINE" boot --emulator ./missing streams
expect_status 125 'needs the built-in machine' "$MACHINE" boot --emulator /bin/true --count streams
expect_status 125 'must be a number' "$MACHINE" boot --limit 1e6 streams
expect_status 125 'Morello has no colored' "$MACHINE" boot --colors streams
expect_status 125 'would destroy it' "$MACHINE" boot --log streams streams
expect_status 125 'not a 64-bit ELF image for' "$MACHINE" boot /bin/true
head -c 200 killed >short
expect_status 125 'short: the file is cut short' "$MACHINE" boot short
ld.lld -N -Ttext=0x87fffff0 start-riscv.o killed.o -o high
expect_status 125 'high: a segment lies outside' "$MACHINE" boot high
ld.lld -N -Ttext=0x80001000 start-riscv.o killed.o -o late
expect_status 125 'late: its entry point is not at the start' "$MACHINE" boot late
