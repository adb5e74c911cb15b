#!/bin/bash
# The kernel and the runtime cannot be made to write, open or start what a confined compartment may not.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

number_of() {
    gcc -E -P -include sys/syscall.h - <<<"SYS_$1" | tail -n 1
}

# forbidden NAME ARGUMENT...: the arguments are such that the kernel does nothing.
forbidden() {
    stopped "the system call $1 from one: it would undo" number "$(number_of "$1")" "${@:2}"
}

check_routes() {
    local call status=0
    protect one confined
    for call in pkey_free process_vm_readv process_madvise ptrace userfaultfd io_uring_{setup,enter,register} \
        io_setup remap_file_pages perf_event_open bpf seccomp pidfd_getfd mount move_mount open_tree \
        modify_ldt set_thread_area; do
        forbidden "$call" -1 -1 -1
    done
    forbidden personality 0x400000 # READ_IMPLIES_EXEC
    forbidden prctl 35 -1          # PR_SET_MM
    forbidden prctl 22 -1          # PR_SET_SECCOMP
    forbidden shmat -1 0 040000    # SHM_REMAP
    forbidden ioctl -1 0xaa00      # USERFAULTFD_IOC_NEW
    forbidden arch_prctl 0x1002 -1 # ARCH_SET_FS

    stopped 'the system call rt_tgsigqueueinfo' forged_fault
    stopped 'writing the data of main' parent_id
    stopped 'writing the data of main' pidfd
    stopped 'opening a file that is mapped as code' object_file
    stopped 'the system call execve' program
    stopped "using Cloison's own state" seal_table
    gcc -shared -o libstdc++.so.99 -x c /dev/null
    stopped 'loading libstdc\+\+.so.99, which is not confined' false_runtime

    # The kernel ends a process so when it cannot write a signal's frame.
    reaches_unguarded signal_stack
    guarded signal_stack || status=$?
    ((status == 139)) || fail "a signal's frame on the program's data ends with $status"

    # A library that only asks for a ring is learned, and runs, as on a kernel that has none.
    call=$(number_of io_uring_setup)
    [[ $(cloison learn --policy policy.json -o learned.json -- ./main doing_without "$call") == reached ]]
    expect_output reached cloison run --policy learned.json -- ./main doing_without "$call"
}
link_with="-L$BUILD/lib -Wl,-rpath,$BUILD/lib -lcloison" each_way check_routes
