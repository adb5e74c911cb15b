#!/bin/bash
# A color is checked on each access, and only the permission for it can change one.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

build_image riscv image "$HERE/colors.S"
"$MACHINE" boot --colors --limit 100000 image
expect_status 125 'no colored capabilities' "$MACHINE" boot --colors --emulator /bin/true image
