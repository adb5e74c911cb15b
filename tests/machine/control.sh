#!/bin/bash
# A machine can be stopped, counted, copied and interrupted at any instruction.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

build_image riscv image "$HERE/control.S"
build_driver control
loop=$(nm image | sed -n 's/ t loop$//p')
./control "$loop" <image

"$MACHINE" boot --count --log log image 2>count
total=$(wc -l <log)
[[ $(cat count) == "cloison: $total instructions" ]]
expect_status 125 "limit of $((total - 1)) instructions" "$MACHINE" boot --limit $((total - 1)) image
expect_status 1 instructions "$MACHINE" boot --interrupt-at 60 --count --log log image
[[ $(sed -n 61p log) == '  timer interrupt' ]]
