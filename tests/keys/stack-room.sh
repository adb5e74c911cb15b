#!/bin/bash
# The runtime copies registers with all rights from wherever on its stack a confined library says
# that they are. From the very top too, those bytes are the library's own.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
gcc -O2 -fPIC -D_GNU_SOURCE -DIN_PLUGIN -I"$ROOT" -shared -o libcopy0.so "$HERE/stack-room.c"
# The tops of stacks lie at 13 different offsets in their pages.
for copy in {1..12}; do
    cp libcopy0.so "libcopy$copy.so"
done
echo '{"unlisted": "confined"}' >policy.json
expect_output 13 guarded ./libcopy*.so
