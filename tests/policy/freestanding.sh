#!/bin/bash
# The query side needs no C library, no vector registers and little stack.
source "$(dirname "$0")/policy.sh"

cc -std=gnu11 -O2 -I"$ROOT" -ffreestanding -mgeneral-regs-only -fno-stack-protector -fPIC \
    -Werror -Wstack-usage=512 -nostdlib -r -o query.o \
    "$ROOT"/policy/{glob,search,validate,query,decide}.c "$BUILD/generated/policy_builtin.c"
nm --undefined-only --format=just-symbols query.o >imports
grep -qx strcmp imports
if grep -Evx 'memcpy|memset|memcmp|strlen|strcmp|_GLOBAL_OFFSET_TABLE_' imports; then
    fail "these imports are not freestanding"
fi
