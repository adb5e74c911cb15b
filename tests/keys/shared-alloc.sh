#!/bin/bash
# A block from cloison_shared_alloc is open to the peer that it names, and to no other.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_peers() {
    protect one confined
    allowed one
    stopped 'writing the heap of main from one' libtwo.so
}
link_with="-L$BUILD/lib -Wl,-rpath,$BUILD/lib -lcloison" each_way check_peers
