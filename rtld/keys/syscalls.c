#include "rtld/keys/syscalls.h"

#include <asm/ioctls.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <linux/prctl.h>
#include <sys/personality.h>
#include <sys/shm.h>
#include <sys/statfs.h>

#include "base/syscalls.h"
#include "launch/mailbox.h"
#include "rtld/core/auditor.h"
#include "rtld/core/frame_check.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/keys/keyring.h"

/* The request to /dev/userfaultfd; older headers lack it. */
#define NEW_USERFAULTFD 0xaa00U

/* The ways to executable memory that mappings.c does not look into. */
static bool makes_code(const struct registers *registers)
{
    uintptr_t first = syscall_argument(registers, 0), third = syscall_argument(registers, 2);
    int number = (int)registers->result;
    return number == SYS_personality ? (uint32_t)first != UINT32_MAX && (first & READ_IMPLIES_EXEC)
           : number == SYS_shmat     ? third & SHM_EXEC
                                     : number == SYS_pkey_mprotect && (third & PROT_EXEC);
}

/* For a call that the table knows. A few undo the policy only with certain arguments. */
static bool undoes_policy(const struct registers *registers)
{
    uintptr_t first = syscall_argument(registers, 0);
    switch ((int)registers->result) {
    case SYS_prctl:
        return (int)first == PR_SET_MM || (int)first == PR_SET_SECCOMP;
    case SYS_ioctl:
        return (uint32_t)syscall_argument(registers, 1) == NEW_USERFAULTFD ||
               (uint32_t)syscall_argument(registers, 1) == TIOCSTI;
    case SYS_shmat:
        return syscall_argument(registers, 2) & SHM_REMAP;
    default:
        return syscall_sets_thread_pointer(registers) ||
               known_syscalls[registers->result].undoes_policy;
    }
}

/*
 * These would run its code, or write for it, in another role or at a later time. A thread's exit
 * would unmap its callers' stacks while others may point there.
 */
static bool undoes_cage(int number, int first)
{
    bool only_names = first == PR_SET_NAME || first == PR_GET_NAME;
    return number == SYS_rt_sigaction || number == SYS_sigaltstack || number == SYS_clone ||
           number == SYS_clone3 || number == SYS_fork || number == SYS_vfork ||
           number == SYS_execve || number == SYS_execveat || (number == SYS_prctl && !only_names) ||
           number == SYS_arch_prctl || number == SYS_set_robust_list ||
           number == SYS_set_tid_address || number == SYS_brk || number == SYS_shmat ||
           number == SYS_exit;
}

/* The runtime believes what a signal says of a fault. */
static bool forges_fault(const struct registers *registers)
{
    int number = (int)registers->result;
    int at = number == SYS_rt_tgsigqueueinfo ? 3 : 2;
    const siginfo_t *info = (const siginfo_t *)syscall_argument(registers, at);
    return (number == SYS_rt_sigqueueinfo || number == SYS_rt_tgsigqueueinfo ||
            number == SYS_pidfd_send_signal) &&
           memory_is_readable((uintptr_t)info) && info->si_code > 0;
}

/* The mailbox of any run is known by its size. */
static bool attacks_log(const struct registers *registers)
{
    int number = (int)registers->result, first = (int)syscall_argument(registers, 0);
    struct shmid_ds segment = {0};
    if (number == SYS_shmat || number == SYS_shmctl)
        return sys(shmctl, first, IPC_STAT, &segment) == 0 && segment.shm_segsz == sizeof *mailbox;
    if (mailbox && number == SYS_kill && (first == -1 || first == -mailbox->collector))
        return true;
    return mailbox && first == mailbox->collector &&
           (number == SYS_kill || number == SYS_tkill || number == SYS_tgkill ||
            number == SYS_rt_sigqueueinfo || number == SYS_rt_tgsigqueueinfo ||
            number == SYS_pidfd_open || number == SYS_prlimit64);
}

bool keys_judge_syscall(const struct registers *registers)
{
    uint32_t role = context_current()->role;
    if (!keys_are_on || !(role_is_guarded(role) || (keys_have_cages && makes_code(registers))))
        return true;
    char unlisted[SYSCALL_NAME_BYTES];
    int number = (int)registers->result;
    const char *why =
        !known_syscall(registers->result) ? "Cloison does not know it, so it may undo the policy"
        : makes_code(registers) || undoes_policy(registers) || forges_fault(registers) ||
                attacks_log(registers) ||
                (caged_runner() && undoes_cage(number, (int)syscall_argument(registers, 0)))
            ? "it would undo the policy"
            : NULL;
    if (why && violation_forbid_call(syscall_may_fail(role_holder(role), number),
                                     "the system call %s from %s: %s",
                                     syscall_name(number, unlisted), role_holder(role)->name, why))
        return false;
    thread_self()->has_passed_buffer = false;
    keys_prepare_syscall(registers, false);
    return true;
}

static bool opens_file(int number)
{
    return number == SYS_openat || number == SYS_openat2 || number == SYS_open_by_handle_at ||
           syscall_is_old_open(number);
}

/*
 * Uses the kernel's name for the file, which no link or relative path hides. Not inlined: the path
 * would make the caller's frame too large for the frame check.
 */
__attribute__((noinline)) bool keys_judge_file(int fd, bool writes, bool may_fail)
{
    struct statfs system = {0};
    struct stat status = {0};
    char path[PATH_MAX];
    sys(fstatfs, fd, &system);
    sys(fstat, fd, &status);
    bool is_nameless = system.f_type == TMPFS_MAGIC && status.st_nlink == 0;
    bool is_memory = is_nameless || system.f_type == PROC_SUPER_MAGIC;
    const char *name = is_memory ? text_file_name(sys_path_of(fd, path, sizeof path)) : NULL;
    if (name)
        is_memory = is_nameless ? text_after(path, "/dev/zero") || text_after(path, "/SYSV")
                                : !*name || strcmp(name, "mem") == 0 || strcmp(name, "kcore") == 0;
    return !(is_memory || (writes && object_is_mapped_file(&status))) ||
           !violation_forbid_call(may_fail, "opening %s from %s: it would undo the policy",
                                  is_memory ? "a process's memory as a file"
                                            : "a file that is mapped as code",
                                  role_holder(context_current()->role)->name);
}

static long perform_with(const struct registers *registers, const uint32_t *rights)
{
    size_t copied = frame_check_copy_for_wait(registers);
    long result = arch_attempt((uintptr_t)registers, rights, ATTEMPT_SYSCALL);
    frame_check_after_wait(copied);
    return result;
}

static long perform_with_all_rights(const struct registers *registers)
{
    static const uint32_t all = ALL_RIGHTS;
    return perform_with(registers, &all);
}

static long perform_as_caller(const struct registers *registers)
{
    struct thread *thread = thread_self();
    const uint32_t *rights = &roles[context_current()->role].rights;
    /* A thread that waits in the kernel need not hold up keys that it did not have then. */
    uint32_t held;
    do
        thread->rights_in_kernel = held = __atomic_load_n(rights, __ATOMIC_SEQ_CST);
    while (held != __atomic_load_n(rights, __ATOMIC_SEQ_CST));
    long result = perform_with(registers, &thread->rights_in_kernel);
    thread_self()->rights_in_kernel = ALL_RIGHTS;
    return result;
}

/* A futex wait or a sleep touches only a few words, so those can be tried beforehand. */
static bool is_plain_wait(const struct registers *registers)
{
    int command = (int)syscall_argument(registers, 1) & FUTEX_CMD_MASK;
    bool is_futex =
        registers->result == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
    if (!is_futex && registers->result != SYS_clock_nanosleep)
        return false;
    rights_require(syscall_argument(registers, 3), sizeof(struct timespec), !is_futex);
    return true;
}

/* Waits with all rights and says that it needs none, so that an idle thread holds up no key. */
static long wait_without_keys(const struct registers *registers)
{
    thread_self()->rights_in_kernel = NO_RIGHTS;
    long result = perform_with_all_rights(registers);
    __atomic_store_n(&thread_self()->rights_in_kernel, ALL_RIGHTS, __ATOMIC_SEQ_CST);
    return result;
}

long keys_perform_syscall(const struct registers *registers)
{
    if (!keys_are_on)
        return syscall_perform(registers);
    if (keys_is_mapping_call((int)registers->result))
        return keys_map(registers);
    uint32_t role = context_current()->role;
    if (!role_is_guarded(role) || thread_self()->has_passed_buffer)
        return perform_with_all_rights(registers);
    if (!caged_runner() && is_plain_wait(registers))
        return wait_without_keys(registers);
    long result;
    uint64_t turns;
    /* Another thread may have taken a buffer's key since it was prepared. */
    do {
        turns = keyring_turns;
        result = perform_as_caller(registers);
        if (result == -EFAULT)
            keys_prepare_syscall(registers, true);
    } while (result == -EFAULT && turns != keyring_turns);
    if (result == -EFAULT && auditor)
        result = auditor->let_call_pass(registers);
    if (result >= 0 && opens_file((int)registers->result))
        keys_judge_file((int)result, (sys(fcntl, result, F_GETFL) & O_ACCMODE) != O_RDONLY, false);
    return result;
}
