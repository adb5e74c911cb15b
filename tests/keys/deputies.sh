#!/bin/bash
# The C library and the kernel act with their caller's rights, on its threads and in its handlers too.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# check_routes OWNER NAME: libone, whose compartment is NAME, takes each to a secret of OWNER's.
check_routes() {
    local route
    stopped "reading the data of $1" "$1" data memcpy
    for route in snprintf thread handler after-longjmp fork free realloc; do
        stopped "writing the heap of $1 from $2" "$1" heap $route
    done
    stopped "writing the heap of $1 from $2" "$1" large swapcontext
    for route in sys-read sys-readv sys-write sys-mask sys-command; do
        stopped "(read|writ)ing the heap of $1 from $2" "$1" heap $route
    done
    stopped "writing the stack of $1 from $2" "$1" stack sys-read
    # Only the kernel knows of a buffer that lies behind a structure.
    stopped "reading the heap of $1 from $2" "$1" heap sys-nested
}

check_both() {
    protect one confined
    check_routes main one
    protect two private
    check_routes two libone.so
}
sources=trespass link_with=-Wl,--allow-shlib-undefined each_way check_both
