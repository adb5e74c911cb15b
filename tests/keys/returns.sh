#!/bin/bash
# A share of a stack covers out-parameters, but not saved return addresses or registers.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    protect one confined "$(share one rw '*main' stack)"
    allowed plain
    stopped 'changing a saved return address into main.* on the stack of .*main' return
    stopped 'changing a saved return address' callback
    stopped 'changing a saved register on the stack' register
    stopped 'changing a saved register on the stack' throw
    BY_TWO=yes stopped 'changing a saved return address into main' return
    REALIGN=yes allowed plain
    REALIGN=yes stopped 'changing a saved register on the stack' register
}
ways='lazy fixed hardened split' each_way check_routes
REHEARSE=yes ways='lazy fixed' each_way check_routes
