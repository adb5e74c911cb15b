#!/bin/bash
# A call into a confined library changes rights twice, and its call of a light function not at all.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

need ptrace
HERE=$ROOT/tests/core sources=runtime-in-caller build_way lazy
protect one confined
expect_output 'crosses 2' guarded one_add
expect_output 'stays 0' guarded fileno
expect_output 'stays 0' guarded strtol
expect_output 'crosses 4' guarded rand
# The allocator's code is the runtime's. With a protected heap, malloc and free each enter that.
expect_output 'crosses 0' guarded malloc
run_with='--heap quarantine' expect_output 'crosses 4' guarded malloc
amend '.acls = [{subject: "one", permissions: "rx", symbols: ["_Z*", "__cxa*", "atoi", "exp", "fmod", "pow",
                                                     "pthread_mutex_*", "rand", "strtol"]}]'
for function in strtol pthread_mutex_lock exp list; do
    expect_output 'stays 0' guarded $function
done
expect_output 'crosses 4' guarded rand
expect_status 1 'policy forbids executing malloc from one' guarded malloc
amend '.acls[0].symbols = ["@memory", "@strings", "@threads", "@exceptions"]'
for function in new append call_once; do
    expect_output 'crosses 0' guarded $function
done
