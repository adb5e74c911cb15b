#!/bin/bash
# A confined compartment cannot change the C runtime's pointers to code, or have them changed for it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    local target route changing='changing a pointer that the C runtime follows'
    protect one confined
    for target in handler stdin file tie exception; do
        stopped "$changing" $target store
    done
    for route in memcpy snprintf message sscanf strtol fread fgets; do
        stopped "$changing" handler $route
    done
    for route in snprintf fread; do
        stopped "$changing" file $route
    done
    stopped "$changing" handler read
    stopped "$changing" file readv
    stopped "$changing" buffer
    allowed counter store
    allowed counter snprintf
}
each_way check_routes
