#!/bin/bash
# A library's templates and destructors run with its own rights, though the program has copies of them.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_copies() {
    protect one confined
    stopped 'writing the data of main from one' call
    stopped 'writing the data of main from one' pointer
    stopped 'writing the data of main from one' thread
    allowed exit
    protect one private
    allowed keep
}
ways='lazy fixed no-plt hardened' each_way check_copies
