#!/bin/bash
# A block gets its owner and its site with no crossing, on a coroutine and amid signals too.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_sites() {
    protect one confined "$(share one rw main heap make_buffer)"
    allowed coroutine
    allowed signals
    protect one confined
    stopped 'writing the heap of main from one' coroutine
}
each_way check_sites
