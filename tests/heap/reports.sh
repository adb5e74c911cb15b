#!/bin/bash
# A report names the block, and who allocated, freed and used it, by addresses that addr2line takes.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build bugs

# check_place WHAT: the report's line for WHAT leads to the source's line that says "WHAT here".
check_place() {
    local address line
    address=$(sed -n "s/^cloison:   $1 by bugs at bugs+//p" failure.err)
    line=$(grep -n "// $1 here" "$HERE/bugs.c" | cut -d: -f1)
    addr2line -e bugs "$address" | grep -Eq "bugs.c:$line( |$)" || fail "$1 at '$address'"
}

stops() {
    expect_status $ABORTED "^cloison: $1" "${@:2}" >out
}

for size in 40 5000 3000000; do
    for heap in colored unguarded; do
        stops "use after free: read of 0x.*, in the block of $size bytes at 0x" \
            $heap ./bugs read-after-free $size
        for what in allocated freed used; do
            check_place $what
        done
        grep -q 'chain of calls: .*bugs$' failure.err
    done
    for heap in colored quarantine; do
        for bug in double-free realloc-after-free; do
            stops "double free: the block of $size bytes" $heap ./bugs $bug $size
            check_place freed
        done
        stops 'invalid free: .* is not the start' $heap ./bugs invalid-interior $size
    done
done
stops 'use after free: write to' colored ./bugs write-after-free
stops 'use after free: write to' quarantine ./bugs write-after-free
check_place freed
stops '  used by \[libc\] at libc.so.6\+0x.*, called by bugs at' colored ./bugs libc-after-free
for bug in handled {ignored,blocked,handler}-after-free; do
    stops 'use after free' colored ./bugs "$bug"
done
stops 'use after free' colored --audit ./bugs read-after-free
stops 'use after free' colored sh -c 'exec ./bugs read-after-free'
stops 'use after free' quarantine ./bugs size-after-free
stops 'invalid free: .* is in no block' colored ./bugs invalid-stack
expect_output passed colored ./bugs kernel-after-free
for size in 0 1 15 16 127 128 1023 2048 4095 4096 131071 131072; do
    for heap in colored quarantine; do
        stops "heap overflow: .* block of $size bytes" $heap ./bugs heap-overflow $size
        check_place allocated
    done
done
