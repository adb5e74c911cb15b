#!/bin/bash
# The manual's table of what stops when is what this measures.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build bugs -fno-stack-protector

verdict() {
    if "$@" >out 2>messages; then
        echo never
    elif grep -q passed out; then
        echo later
    else
        echo 'at once'
    fi
}

while read -r bug title; do
    row="| $title | $(verdict ./bugs "$bug") | $(verdict quarantine ./bugs "$bug")"
    row+=" | $(verdict colored ./bugs "$bug") |"
    echo "$row"
    grep -qxF "$row" "$ROOT/docs/heap.md" || missing=yes
done <<'END'
read-after-free Read after free
write-after-free Write after free
libc-after-free Read after free, by the C library
double-free Double free
invalid-interior Invalid free, inside a block
invalid-stack Invalid free, of a local
heap-overflow Heap overflow by one byte
out-of-bounds-read Out-of-bounds read
out-of-bounds-write Out-of-bounds write, far past the end
stack-overflow Overflow of a local array
global-overflow Overflow of a global array
null-dereference Null dereference
uninitialized-read Uninitialized read
END
[[ -z ${missing:-} ]] || fail "docs/heap.md does not have these rows"
