#!/bin/bash
# A handler sees the program's stack and registers, and cannot have the runtime write or grant more for it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

ulimit -c 0
build_way lazy
protect one confined
allowed alternate
allowed calls
for route in lend pile restart; do
    reaches_unguarded $route
    [[ $(guarded $route) == unchanged ]] || fail "the route $route has changed the secret"
done
protect two private
allowed alternate
