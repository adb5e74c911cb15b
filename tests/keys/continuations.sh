#!/bin/bash
# A forged jmp_buf or ucontext_t gains no rights, and nobody has an rseq area.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

forged='by a jmp_buf or ucontext_t that .*one.* could have forged'
check_jumps() {
    protect one confined
    for route in longjmp return made-context own resume resume-swapped; do
        allowed $route
    done
    # In the second pair it is the program that jumps, as libpng's users do.
    for route in longjmp-place longjmp-register return-place return-register edited-context resume-late \
        resume-swapped-late; do
        stopped "a jump into main $forged" $route
    done
    # No crossing shows these how deep the program is.
    for route in by-{program,coroutine,handler,alternate-handler}; do
        allowed "$route"
        stopped "a jump into main $forged" "$route-late"
    done
    for route in by-{program,coroutine}-late-below by-shallow-handler; do
        stopped "a jump into main $forged" "$route"
    done
    amend '.acls = [{subject: "one", permissions: "x", compartments: ["[libc]"]}]'
    stopped 'executing reach from one' made-context

    reaches_unguarded rseq
    expect_output '' guarded rseq

    echo '{"compartments": {"main": {"libraries": ["main"], "private": true}}}' >policy.json
    allowed longjmp
    stopped "a jump into main $forged" longjmp-register
}
each_way check_jumps

# Python hashes bytes with the same function, and with this seed its secret is zero.
gcc -D_GNU_SOURCE -I"$ROOT" -o hash -x c - <<'END'
#include <stdio.h>
#include "base/hash.h"
int main(void) { printf("%ld\n", hash_with_secret((uint64_t[2]){0}, "sixteen bytes...", 2)); }
END
expect_output "$(PYTHONHASHSEED=0 /usr/bin/python3 -c 'print(hash(b"sixteen bytes..."))')" ./hash
