#!/bin/bash
# The C library and the kernel act with their caller's rights, on its threads and in its handlers too.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    local route
    protect one confined
    stopped 'reading the data of main' main data memcpy
    for route in snprintf thread handler after-longjmp fork free realloc; do
        stopped 'writing the heap of main from one' main heap $route
    done
    for route in sys-read sys-readv sys-write sys-mask sys-command sys-nested; do
        faulted main heap $route
    done
    faulted main stack sys-read
}
sources=trespass link_with=-Wl,--allow-shlib-undefined each_way check_routes
