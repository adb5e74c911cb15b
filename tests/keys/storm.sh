#!/bin/bash
# A signal may arrive while the runtime is being left, by a return, a jump or an exception.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check() {
    protect one confined
    amend '.compartments["libtwo.so"] = {deputy: true}'
    allowed
    protect one private
    allowed
}
each_way check
