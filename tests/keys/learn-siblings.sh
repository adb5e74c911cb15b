#!/bin/bash
# A callback brings those of its class or its structure, and no other class's.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
build_way lazy

for symbols in kept stripped; do
    [[ $symbols == kept ]] || strip main
    rm -f policy.json
    cloison learn -o policy.json ./main good >/dev/null
    allowed bad
    allowed long
    stopped 'executing .* from libone.so' hostile
done
