#!/bin/bash
# The runtime looks at addresses in a library while another thread unloads it, and does not crash.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_unloading() {
    cp libplugin.so libother.so
    protect one confined "$(share one rw main stack)"
    allowed
}
each_way check_unloading
