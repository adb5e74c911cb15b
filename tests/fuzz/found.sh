#!/bin/bash
# The analysis refuses the kinds of object that fuzzing showed it to mishandle.
source "$(dirname "$0")/../lib.sh"

source "$ROOT/tests/cli/cli.sh"

analyze() {
    INPUT=0 OUTPUT=1 "$BUILD/libexec/cloison/cloison-helper" analyze library 0 '' <"$1" >plan
}

# build NAME INSTRUCTIONS: they end the code, and constants follow in the same segment.
build() {
    gcc -shared -nostdlib -Wl,-z,noseparate-code,-z,noexecstack -o "$1" -x assembler - <<END
        .globl last; .type last, @function; last: $2
        .section .rodata; .quad 0
END
}

build sound ret
analyze sound

build cut-short '.byte 0xb8'
expect_status 125 'cannot be moved' analyze cut-short

FIRST_SEGMENT_OFFSET=72
change_bytes sound $FIRST_SEGMENT_OFFSET '\10'
expect_status 125 'address does not fit its place in the file' analyze sound
