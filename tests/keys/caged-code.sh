#!/bin/bash
# While there is a cage, code that the program makes is searched for changes of rights, and cannot change afterwards.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
protect one confined
allowed writable
allowed wrpkru
amend '.compartments.one.caged = true | .acls = [{subject: "one", permissions: "x", symbols: ["@memory"]}] |
    .syscalls = [{subject: "one", allow: ["@memory"]}]'
allowed plain
for route in wrpkru xrstor extended hidden before after; do
    stopped 'the system call mprotect from main: a cage could jump to bytes' $route
done
for route in writable map-writable; do
    stopped '.* both writable and executable' $route
done
for route in shared map-shared; do
    stopped '.* must lie in private, anonymous memory' $route
done
stopped '.* code cannot move' move
for route in keyed personality attach; do
    stopped '.* from main: it would undo the policy' $route
done

gcc -shared -o libstack.so -z execstack -x c /dev/null
LD_PRELOAD=./libstack.so expect_refusal 125 'asks for an executable stack' guarded plain
