#!/bin/bash
# A strict library that runs code of its choice cannot mislead the program, libc or the runtime.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

common='writing common memory from one'
check_routes() {
    protect one strict "$(share one r main stack)" "$(share one r main data)"
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "@processes"]}]'
    for route in thread-local pointer-guard environment stream past-errno errno-as-buffer \
        thread-key scan fill fill-time free free-as-libc signal-frame; do
        stopped "$common" $route
    done
    stopped 'one, which is strict, to hand .*printf.* a format that' count
    stopped 'one, which is strict, to hand .*printf.* a format that' own-format
    stopped 'one, which is strict, to hand .*feof a stream that is not open' own-stream
    stopped 'one, which is strict, to hand __cxa_atexit a function that is not its own' destructor
    stopped 'one, which is strict, to hand __cxa_finalize the handle of another' finalize
    stopped 'one, which is strict, to have its heap filled' heap-with-threads
    stopped 'executing gain from one' libc-calls
    stopped 'executing gain from one' return-address
    stopped 'writing the data of main from one' loader-store
    stopped 'the direct system call mkdir from one' programs-syscall
    stopped 'the system call rt_sigaction from one: it would undo' handler
    stopped 'calling dlsym from one, which is strict' lookup
    stopped 'a jump into main .* or its function has returned' stale-jump
    stopped 'a jump into main .* or its function has returned' deeper-stale-jump
    stopped 'longjmp from one, which is strict, while' jump-past-cleanup
    for route in own-stack own-block chosen-place; do
        stopped 'the system call m.*map from one: the memory is not its own' $route
    done
    stopped 'one, which is strict, to leave its stack' other-stack
    ! has cpu fsgsbase || stopped 'the instruction wrgsbase or wrfsbase from one' thread-pointer
    for route in hint direction; do
        reaches_unguarded $route
        expect_output '' guarded $route
    done
    amend '.acls += [{subject: "one", permissions: "x", symbols: ["leave_thread"]}]'
    stopped 'an exception or a cancellation to pass through one' unwinding
}
each_way check_routes
