#!/bin/bash
# A confined library writes the exception that it constructs, but not its header, nor another's.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    protect one confined
    amend '.compartments.two = {libraries: ["libtwo.so"], confined: true}'
    allowed plain
    run_with='--heap quarantine' allowed plain
    stopped 'changing a pointer that the C runtime follows' header
    stopped "using another compartment's memory from two" anothers
    stopped "using another compartment's memory from one" later
}
each_way check_routes
