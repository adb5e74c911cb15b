#!/bin/bash
# No system call or instruction undoes a policy, whether it confines the one or hides the other.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    local route
    for route in mprotect mmap mremap madvise; do
        stopped "the system call $route from .*one.*: the memory is not its own" $route
    done
    stopped 'the system call mprotect from .*one.*: the memory is not its own' plugin_constant
    for route in pkey_mprotect process_vm_writev; do
        stopped "the system call $route from .*one.*: it would undo" $route
    done
    stopped "opening a process's memory" proc_mem
    stopped 'the system call mmap .*new code' new_code
    stopped 'the system call mprotect .*new code' changed_code
    stopped 'the instruction wrpkru' pkey_set
    stopped 'the instruction wrpkru' wrpkru
    stopped 'the instruction wrgsbase' wrgsbase
    stopped 'the system call rt_sigreturn' sigreturn
    # These go through, but leave the rights as they were.
    stopped 'writing the data' xrstor
    stopped 'writing the data' signal_frame
    stopped 'writing the data' frame_layout
}

check_both() {
    protect two private
    check_routes
    protect one confined
    check_routes
    stopped 'loading libplugin.so, which is not confined' dlopen
    stopped 'the direct system call getpid' direct_call
    stopped 'a jump that would run the code of one with the rights of main' context_switch
    amend '.compartments["libtwo.so"] = {deputy: true}'
    stopped 'a handler in one to change the registers of libtwo' interrupted_registers
    stopped 'one to .* load a segment register' long_step

    cloison learn -o learned.json -- ./main new_code 2>learn.err
    grep -q 'new code .*the learned policy cannot allow it' learn.err

    protect one confined "$(share one rw main stack)"
    stopped 'a jump from one into a frame of main' unseen_jump
}
each_way check_both
