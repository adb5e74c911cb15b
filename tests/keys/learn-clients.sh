#!/bin/bash
# A library that writes many blocks from another's allocator gets those of the same clients, and of the makers that it imports, but not all.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
build_way lazy

protect one confined
cloison learn --policy policy.json -o learned.json ./main plain >/dev/null
mv learned.json policy.json
allowed more
allowed record
for input in plugin key; do
    stopped 'writing the heap of libtwo.so' "$input"
done
