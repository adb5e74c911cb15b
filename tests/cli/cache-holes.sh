#!/bin/bash
# An entry leaves out its object's constants, but none that share pages with code.
source "$(dirname "$0")/../lib.sh"

cat >main.c <<'END'
#include <stdio.h>
const char text[1 << 20] = {[1 << 19] = 'm', 'i', 'd', 'd', 'l', 'e', '!'};
int main(void) { puts(text + (1 << 19)); }
END
cc -Wl,-z,separate-code -o apart main.c
cc -Wl,-z,noseparate-code -o together main.c
export CLOISON_CACHE=$PWD/cache
for program in apart together; do
    expect_output 'middle!' cloison run ./$program
    CLOISON_CACHE=/dev/null/absent expect_output 'middle!' cloison run ./$program
done
! grep -q 'middle!' cache/*.plan.apart || fail "the entry holds the constants"
grep -q 'middle!' cache/*.plan.together || fail "the entry lacks a part of the code's segment"
