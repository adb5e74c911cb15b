#!/bin/bash
# A caged library that runs code of its choice cannot leave by a jump, a signal or the unwinder.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

sources=caged
check_routes() {
    protect one caged "$(share one r main stack)" "$(share one r main data)"
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "@processes", "fcntl"]}]'
    stopped 'writing the data of main from one' loader-store
    stopped "writing the loader's data from one" free-as-loader
    stopped 'the direct system call mkdir from one' programs-syscall
    stopped 'the system call rt_sigaction from one: it would undo' handler
    stopped 'calling dlopen from one, which is caged' load
    for route in stale-jump deeper-stale-jump undescribed-stale-jump; do
        stopped 'a jump into main .* function has returned' $route
    done
    stopped 'longjmp from one, which is caged, while' jump-past-cleanup
    for route in own-stack own-block chosen-place; do
        stopped 'the system call m.*map from one: the memory is not its own' $route
    done
    stopped 'one, which is caged, to leave its stack' other-stack
    ! has cpu fsgsbase || stopped 'the instruction wrgsbase or wrfsbase from one' thread-pointer
    stopped 'the instruction wrpkru or xrstor from one' loader-restore
    expect_refusal 134 'policy forbids a jump into the runtime from one' guarded near-gate
    stopped 'running one, which is caged, on another stack' coroutine
    amend '.acls += [{subject: "one", permissions: "x", symbols: ["leave_thread", "note_direction", "take_any",
        "where_it_returns"]}]'
    enter=$(nm "$BUILD/lib/cloison/libcloison-rtld.so" | awk '$3 == "arch_enter" {print $1}')
    expect_refusal 134 'an exception or a cancellation to pass through one' guarded entry-6 "$enter"
    expect_refusal 134 'a jump into the runtime from one' guarded entry-7 "$enter"
    ulimit -S -s 8192
    expect_refusal 134 'one passes more arguments than the stack of main has room for' guarded many-arguments
    for route in hint moved-by-hint direction backwards-callback scratch; do
        reaches_unguarded $route
        expect_output '' guarded $route
    done
    stopped 'an exception or a cancellation to pass through one' unwinding
    stopped 'an exception or a cancellation to pass through one' unwinding-by-signal

    # These hold for any confined library.
    amend '.compartments.one |= (del(.caged) | .confined = true)'
    stopped 'executing gain from one' return-address
    stopped 'executing _start from one' early-start
    stopped 'reading the heap of main from one' straddling-mask
    stopped 'writing the .* of main from one' lender-as-handler
    expect_refusal 134 'policy forbids executing gain from one' guarded other-gate
    stopped 'the direct system call mkdir from one' programs-syscall
    stopped 'a jump into main .* or its function has returned' deeper-stale-jump
}
each_way check_routes
