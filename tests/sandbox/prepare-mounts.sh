#!/bin/bash
# `cloison prepare` looks in the file systems that are mounted under a folder, and leaves nothing half
# written in a cache that is full.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

need mount-namespace
mkdir -p jail/usr jail/proc full
echo 'char bytes[100000] = {1};' | gcc -shared -o library.so -x c -

"${UNSHARE[@]}" sh -ec 'mount -n -t tmpfs none jail/usr && cp library.so jail/usr
    mount -n --rbind /proc jail/proc && exec cloison prepare --cache cache jail' 2>messages
grep -qx 'cloison: prepared 1 object in cache' messages || fail "$(cat messages)"

expect_status 125 'library.so: cannot write .*No space left' "${UNSHARE[@]}" sh -c '
    mount -n -t tmpfs -o size=16k none full && trap "ls full >left" EXIT &&
    cloison prepare --cache full ./library.so'
[[ -e left && ! -s left ]] || fail "the cache holds $(cat left)"
