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
    for route in memcpy snprintf message sscanf strtol fread fgets getpwuid localtime count short-count \
        own-count list far position wide after-message after-locale fscanf vfscanf; do
        stopped "$changing" handler $route
    done
    # shellcheck disable=SC2016 # The dollar is scanf's.
    for route in 0%s 1%s%s '2%s%*s%s%s' 3%s%s%s%s 4%s%s%s%s%s '2%3$s' '0%*%%s'; do
        stopped "$changing" handler "$route"
    done
    for route in snprintf fread; do
        stopped "$changing" file $route
    done
    stopped "$changing" handler read
    stopped "$changing" file readv
    stopped "$changing" buffer
    for route in aim lengthen rebuffer wide list unmark; do
        stopped "$changing" stream $route
    done
    allowed stream purge
    # The first block lies in a slab, which has a gap before the C library's.
    stopped "using Cloison's own state" overrun 60000 125000
    MALLOC_MMAP_THRESHOLD_=9999999 stopped "$changing" overrun 200000 270000
    allowed traced 8
    stopped "$changing" traced 9
    allowed result 0
    for route in long bytes 4 -4 64; do
        stopped "$changing" result $route
    done
    allowed counter store
    allowed counter after-message
    allowed counter snprintf
}
each_way check_routes
