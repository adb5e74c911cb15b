#include "libc-hooks/paths.h"

#include <linux/landlock.h>
#include <linux/prctl.h>

#include "base/syscalls.h"
#include "libc-hooks/held_path.h"
#include "libc-hooks/path_rules.h"
#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"
#include "rtld/keys/syscalls.h"

/* A call has at most two paths. This lies where no guarded compartment can change it. */
struct checked_call {
    struct registers registers;
    struct held_path paths[2];
};

static long copy_path(char *to, uintptr_t from)
{
    for (size_t i = 0; i < PATH_MAX; i++) {
        if (i == 0 || (from + i) % PAGE_BYTES == 0) {
            if (!memory_is_readable(from + i))
                return -EFAULT;
            rights_require(from + i, 1, false);
        }
        if (!(to[i] = ((const volatile char *)from)[i]))
            return 0;
    }
    return -ENAMETOOLONG;
}

static enum path_search search_for(char letter, int flags)
{
    if (letter == 'o' && (flags & O_CREAT))
        return flags & (O_EXCL | O_NOFOLLOW) ? FIND_ENTRY : FIND_OR_MAKE;
    if (letter == 'o')
        return flags & O_NOFOLLOW ? FIND_ITSELF : FIND_FILE;
    return letter == 't' || (letter == 'l' && (flags & AT_SYMLINK_FOLLOW)) ? FIND_FILE : FIND_ENTRY;
}

/* Checks the path in one argument, and has the call use the file that was checked. */
static long check_path(struct party subject, struct registers *call, const char *letters, int index,
                       struct held_path *held)
{
    char letter = letters[index];
    uintptr_t *flags = syscall_argument_place(call, letter == 'l' ? 4 : index + 1);
    bool reads = letter == 'o' && !(*flags & (O_ACCMODE | O_CREAT | O_TRUNC));
    int folder =
        index && letters[index - 1] == 'd' ? (int)syscall_argument(call, index - 1) : AT_FDCWD;
    long error = copy_path(held->given, syscall_argument(call, index));
    if (!error)
        error = held_path_find(held, folder, search_for(letter, (int)*flags));
    /* With no /proc, as after chroot, the only files left to guard are out of reach. */
    if (error == -EFILTERED || (!error && !*held->name))
        return subject.compartment->has_paths ? -EACCES : 0;
    if (error)
        return error;
    path_rules_judge(subject, held->name,
                     reads           ? PATH_READ
                     : letter == 'e' ? PATH_REPLACE
                                     : PATH_WRITE);
    if (subject.compartment->is_confined && !held->is_entry && !session->audit)
        keys_judge_file(held->fd, !reads);
    *syscall_argument_place(call, index) = (uintptr_t)held->through;
    /* A link that has appeared in the entry's place must not be followed. The one in /proc must. */
    if (letter == 'o')
        *flags = held->is_entry ? *flags | O_NOFOLLOW : *flags & ~(uintptr_t)O_NOFOLLOW;
    return 0;
}

static long perform_checked(const struct compartment *subject, const struct registers *registers,
                            long (*perform)(const struct registers *))
{
    struct checked_call *call = memory_allocate(sizeof *call);
    if (!call)
        return -ENOMEM;
    call->registers = *registers;
    syscall_modernize(&call->registers);
    struct party party = party_of_compartment(subject, registers->saved.return_address - 1);
    const char *letters = known_syscalls[(int)call->registers.result].buffers;
    long result = 0;
    for (int i = 0, count = 0; letters[i] && !result; i++)
        if (syscall_letter_is_path(letters[i]))
            result = check_path(party, &call->registers, letters, i, &call->paths[count++]);
    if (!result)
        result = perform(&call->registers);
    held_path_release(&call->paths[0]);
    held_path_release(&call->paths[1]);
    sys(munmap, call, sizeof *call);
    return result;
}

long paths_perform(const struct compartment *subject, const struct registers *registers,
                   long (*perform)(const struct registers *))
{
    int number = (int)registers->result;
    unsigned first = (unsigned)syscall_argument(registers, 0),
             second = (unsigned)syscall_argument(registers, 1);
    if (!subject->has_paths && !subject->is_confined)
        return perform(registers);
    if (number == SYS_close || number == SYS_close_range)
        return held_path_close_others(registers, first, number == SYS_close ? first : second);
    if (syscall_replaces_descriptor(number))
        return held_path_close_others(registers, second, second);
    /* Its flags lie in memory that another thread could change. Its callers fall back on openat. */
    if (number == SYS_openat2)
        return -ENOSYS;
    char unlisted[SYSCALL_NAME_BYTES];
    if (number == SYS_open_by_handle_at || number == SYS_chroot || number == SYS_setns)
        violation_forbid("the system call %s from %s: it would get past the check of paths",
                         syscall_name(number, unlisted), subject->name);
    const char *letter = known_syscall((size_t)number) ? known_syscalls[number].buffers : "";
    while (*letter && !syscall_letter_is_path(*letter))
        letter++;
    return *letter ? perform_checked(subject, registers, perform) : perform(registers);
}

/* A domain that allows everything. Unless it says so, no file could move between folders. */
static long enter_landlock_domain(void)
{
    bool knows_moves = sys(landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) >= 2;
    uint64_t handled = LANDLOCK_ACCESS_FS_MAKE_BLOCK | (knows_moves ? LANDLOCK_ACCESS_FS_REFER : 0);
    long rules = sys(landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return rules;
    struct landlock_path_beneath_attr root = {handled, sys_open("/", O_PATH)};
    sys(landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &root, 0);
    sys(close, root.parent_fd);
    sys(prctl, PR_SET_NO_NEW_PRIVS, 1);
    long error = sys(landlock_restrict_self, rules, 0);
    sys(close, rules);
    return error;
}

/* The kernel keeps any Landlock domain from tracing a process outside it, or opening its memory. */
bool paths_shut_out_child(void)
{
    /* A search of PATH tries many times, and domains nest only so deep. */
    long error = thread_self()->shut_out_id == sys_tid() ? 0 : enter_landlock_domain();
    if (error)
        say("a confined compartment can start a program only with Landlock (Linux 5.13): %s",
            text_error(error));
    else
        thread_self()->shut_out_id = sys_tid();
    return !error;
}
