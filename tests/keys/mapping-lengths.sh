#!/bin/bash
# A mapping is owned to the end that the kernel gives it, and never takes another's pages or the heap's.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    protect one confined
    stopped 'the system call mmap from one: the memory is not its own' freed
    allowed hint
    allowed empty
    need huge-pages
    # A fault here may depend on where the runtime was loaded.
    for _ in {1..8}; do allowed whole; done
    stopped 'the system call mmap from one: the memory is not its own' anonymous
    stopped 'the system call mmap from one: the memory is not its own' file
    stopped 'the system call mremap from one: the memory is not its own' moved
}
each_way check_routes
