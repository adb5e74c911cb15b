#!/bin/bash
# A caged library can have thread-local variables, keys and threads, and gains nothing by them.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
need guard-regions

write_policy() {
    protect one caged "$@"
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"], symbols: ["gain", "go_on_in_child", "two_*"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "prctl", "exit_group"]}]'
}

check_use() {
    write_policy
    expect_output "$(./main)" guarded
}
WAYS='' ways='lazy no-plt clang' each_way check_use

cd lazy || exit
caged='one, which is caged,'
for route in programs-variable key-in-common id-in-common result-in-common; do
    stopped 'writing common memory from one' $route
done
expect_refusal 134 'policy forbids writing common memory from one' guarded before-variables
stopped "writing the loader's data from one" others-variable
reaches_unguarded other-attribute
expect_output '' guarded other-attribute
for route in set-other delete-other join-twice join-other join-after-fork detach-first \
    join-detached join-after-detach; do
    stopped "$caged to hand .* a key or thread that is not its own" $route
done
stopped "$caged to have a mapping or more than a block" past-variables
stopped 'the system call exit from one: it would undo' end-thread
for route in free-as-destructor start-in-program; do
    stopped "$caged to hand .* a function that is not its own" $route
done
stopped "$caged to hand .* a template or inline function" copied-destructor
for route in own-stack vast-stack; do
    stopped "$caged to start a thread on a stack" $route
done
stopped "a jump into the C runtime by one" jump-into-libc
for route in lookup next-lookup writable-name; do
    stopped "$caged to have dlsym find" $route
done
stopped 'the system call prctl from one: it would undo' other-prctl
reaches_unguarded set-while-deleted
expect_status 132 '' sh -c 'echo >&2; exec cloison run --policy policy.json ./main set-while-deleted'

allowed then-stack
write_policy "$(share one rw main stack)"
stopped "$caged both to start threads and to write another's stack" any
cloison check --json --policy policy.json ./main >check.json
check_json check.json '[.warnings[] | select(.kind == "cage").message] | any(contains("starts a thread"))'
amend '.shares[0].frames = ["lend_frame"]'
stopped "$caged both to start threads and to write another's stack" then-stack

# What is learned for other input leaves it its threads. A run that rules them out says so.
protect one caged
cloison learn --policy policy.json -o learned.json -- ./main any >/dev/null 2>learn.err
expect_output reached cloison run --policy learned.json ./main any
cloison learn --policy policy.json -o both.json -- ./main fill-frame >/dev/null 2>learn.err
grep -q 'both to start threads.*the learned policy cannot allow it' learn.err || fail "$(cat learn.err)"
grep -q 'stops it if it starts a thread' learn.err || fail "$(cat learn.err)"
