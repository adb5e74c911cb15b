/*
 * Any code in the process can copy the mark, so none of these calls may open a file, read or write
 * a descriptor of the program's, make code or start a program. docs/sandboxes.md lists them.
 */
#include "libc-hooks/own_calls.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/ipc.h>

#include "launch/mailbox.h"
#include "rtld/core/rights.h"
#include "rtld/core/stats.h"
#include "rtld/heap/heap.h"

/* The bits under `mask`, in a word of the call's description, are `value`. */
struct condition {
    uint32_t offset, mask, value;
};

#define BITS(index, mask, value)                                                                   \
    {                                                                                              \
        offsetof(struct seccomp_data, args[index]), mask, (uint32_t)(value)                        \
    }
#define IS(index, value) BITS(index, ~0U, value)
#define IS_NULL(index)                                                                             \
    IS(index, 0),                                                                                  \
    {                                                                                              \
        offsetof(struct seccomp_data, args[index]) + sizeof(uint32_t), ~0U, 0                      \
    }
#define MOST_CONDITIONS 3

struct own_call {
    bool is_needed;
    uint32_t number;
    struct condition conditions[MOST_CONDITIONS];
};

static struct sock_filter *admit(struct sock_filter *next, const struct own_call *call)
{
    struct sock_filter *first = next;
    *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
    *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call->number, 0, 0);
    for (size_t i = 0; i < MOST_CONDITIONS && call->conditions[i].mask; i++) {
        *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS, call->conditions[i].offset);
        *next++ = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_AND, call->conditions[i].mask);
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call->conditions[i].value, 0, 0);
    }
    for (struct sock_filter *step = first; step < next; step++)
        if (BPF_CLASS(step->code) == BPF_JMP)
            step->jf = (uint8_t)(next - step);
    *next++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    return next;
}

struct sock_filter *own_calls_admit(struct sock_filter *next)
{
    const bool always = true, heap = heap_is_on(), keys = keys_are_on;
    const int pid = sys_pid();
#define CALL(is_needed, name, ...)                                                                 \
    {                                                                                              \
        is_needed, SYS_##name,                                                                     \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
    const struct own_call calls[] = {
        CALL(always, mmap, BITS(2, PROT_EXEC, 0), BITS(3, MAP_ANONYMOUS, MAP_ANONYMOUS)),
        CALL(always, mprotect, BITS(2, PROT_EXEC, 0)),
        CALL(always, mremap),
        CALL(always, munmap),
        CALL(always, madvise, IS(2, MADV_DONTNEED)),
        CALL(always, madvise, IS(2, MADV_NOHUGEPAGE)),
        CALL(always, madvise, IS(2, MADVISE_GUARD_INSTALL)),
        CALL(always, futex, BITS(1, ~(FUTEX_PRIVATE_FLAG | FUTEX_WAKE), FUTEX_WAIT)),
        CALL(always, futex, IS(1, FUTEX_CMP_REQUEUE_PRIVATE), IS(3, 0)),
        CALL(always, rt_sigprocmask),
        CALL(always, rt_sigaction),
        CALL(always, sigaltstack),
        CALL(always, rt_tgsigqueueinfo, IS(0, pid)),
        CALL(always, tgkill, IS(0, pid)),
        CALL(always, pidfd_send_signal, IS(0, PIDFD_OF_THIS_THREAD)),
        CALL(always, getpid),
        CALL(always, gettid),
        CALL(always, getuid),
        CALL(always, geteuid),
        CALL(always, getgid),
        CALL(always, getegid),
        CALL(always, prlimit64, IS(0, 0), IS_NULL(2)),
        CALL(always, fstat),
        CALL(always, prctl, IS(0, PR_SET_SYSCALL_USER_DISPATCH)),
        CALL(always, arch_prctl, IS(0, ARCH_SET_GS)),
        CALL(always, exit),
        CALL(always, exit_group),
        CALL(heap, madvise, IS(2, MADVISE_GUARD_REMOVE)),
        CALL(heap, madvise, IS(2, MADV_REMOVE)),
        CALL(heap, mincore),
        CALL(heap, msync, IS(2, MS_ASYNC)),
        CALL(heap, munlock),
        CALL(heap, timer_create),
        CALL(heap, timer_settime),
        CALL(heap, timer_gettime),
        CALL(heap, timer_delete),
        CALL(heap, sysinfo),
        CALL(heap, clock_gettime),
        CALL(keys, pkey_alloc),
        CALL(keys, pkey_mprotect, BITS(2, PROT_EXEC, 0)),
        CALL(keys, madvise, BITS(2, ~1U, MADV_POPULATE_READ)), /* or MADV_POPULATE_WRITE */
        CALL(keys, shmctl, IS(1, IPC_STAT)),
        CALL(keys, membarrier),
        CALL(keys, nanosleep),
        CALL(keys, rt_sigpending),
        CALL(keys, brk, IS_NULL(0)),
        CALL(keys, fstatfs),
        CALL(keys, fcntl, IS(1, F_GETFL)),
        CALL(keys || session->policy_size, readlinkat),
        CALL(session->follow, pipe2),
        CALL(session->follow, fcntl, IS(1, F_SETPIPE_SZ)),
        CALL(stats_are_on, shmat, IS(0, session->counters_id), IS(2, 0)),
        CALL(stats_are_on || mailbox, shmdt),
        CALL(*session->trace.path, write, IS(0, session->trace.fd)),
        CALL(*session->trace.path, fcntl, IS(0, session->trace.fd), IS(1, F_SETFD)),
        CALL(*session->lessons.path, fcntl, IS(0, session->lessons.fd), IS(1, F_SETFD)),
        CALL(*session->lessons.path, write, IS(0, session->lessons.fd)),
        CALL(mailbox, shmat, IS(0, mailbox ? mailbox->id : 0), IS(2, 0)),
    };
    _Static_assert(COUNT_OF(calls) * (3 + 3 * MOST_CONDITIONS) <= OWN_CALLS_STEPS, "they fit");
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].is_needed)
            next = admit(next, &calls[i]);
    return next;
}
