#!/bin/bash
# Each rule of CHERI-RISC-V that Cloison relies on holds, and each fault is precise.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

build_image riscv image "$HERE/riscv.S"
boot riscv image
