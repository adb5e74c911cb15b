#!/bin/bash
# A malloc or free that does not cross makes every check, and names the same compartments.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build uncrossed -DIN_ONE -shared -fPIC -o libone.so
build uncrossed -DIN_TWO -shared -fPIC -o libtwo.so
build uncrossed -DIN_MAIN -L. -lone -ltwo -Wl,-rpath,"$PWD"

expect_output ok quarantine ./uncrossed
expect_status $ABORTED '^cloison: heap overflow' quarantine ./uncrossed overflow
expect_status $ABORTED '^cloison: invalid free' quarantine ./uncrossed interior
expect_status $ABORTED '^cloison: double free' quarantine ./uncrossed twice
grep -q 'allocated by libone.so at libone.so+' failure.err
grep -q 'freed by libtwo.so at libtwo.so+' failure.err

echo '{"acls": [{"subject": "libtwo.so", "permissions": "x", "symbols": ["__cxa_finalize"]}]}' >policy.json
expect_status $ABORTED 'forbids executing free from libtwo.so' quarantine --policy policy.json ./uncrossed
