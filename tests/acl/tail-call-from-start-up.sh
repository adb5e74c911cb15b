#!/bin/bash
# A constructor or a coroutine that ends in a tail call is judged as its library, though the return
# address is the loader's or the C library's.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_tail_calls() {
    restrict_one two_secret
    expect_allowed ./main
    restrict_one
    expect_violation "executing two_secret from $ONE" ./main
}
for start in CONSTRUCTOR COROUTINE; do
    ways='lazy no-plt' compile_with=-D$start each_way check_tail_calls
done

# dlopen runs in its caller's compartment, so this constructor is entered with no crossing.
compile_with=-DPLUGIN build_way lazy
policy '{"compartments": {"host": {"libraries": ["main", "libplugin.so"]}},
         "acls": [{"subject": "host", "permissions": "x", "compartments": ["[libc]"]}]}'
expect_violation 'executing two_secret from host' ./main
