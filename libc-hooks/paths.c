#include "libc-hooks/paths.h"

#include <linux/landlock.h>
#include <linux/prctl.h>
#include <string.h>

#include "base/syscalls.h"
#include "libc-hooks/held_descriptors.h"
#include "libc-hooks/held_path.h"
#include "libc-hooks/path_rules.h"
#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/keys/syscalls.h"

/* From Linux 5.19; the headers of RHEL 9 may lack it. */
#ifndef LANDLOCK_ACCESS_FS_REFER
#define LANDLOCK_ACCESS_FS_REFER (1ULL << 13)
#endif

/* A call has at most two paths. This lies where no guarded compartment can change it. */
struct checked_call {
    struct registers *registers;
    struct party users[2]; /* Who makes it, and the confined compartment whose rights it has. */
    struct held_path paths[2];
    bool may_retry; /* It fails with EEXIST only if another has just made the file. */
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

static unsigned search_for(char letter, int flags)
{
    if (letter == 'o' && (flags & O_CREAT) && (flags & O_EXCL))
        return FIND_ENTRY;
    if (letter == 'o')
        return FIND_FILE | (flags & O_NOFOLLOW ? 0 : FIND_PAST_LINK) |
               (flags & O_CREAT ? FIND_ENTRY : 0);
    return letter == 't' || (letter == 'l' && (flags & AT_SYMLINK_FOLLOW))
               ? FIND_FILE | FIND_PAST_LINK
               : FIND_ENTRY;
}

/* With no /proc, as after chroot, no file has a name. Any other failure is no excuse. */
static long without_name(const struct checked_call *call)
{
    char first;
    bool has_proc = sys(readlinkat, AT_FDCWD, "/proc/thread-self", &first, 1) > 0;
    if (!has_proc && call->users[0].compartment->is_learned) {
        violation_note(NOTED_NO_PATHS, call->users[0].compartment->name, "", "", "");
        return 0;
    }
    return has_proc || call->users[0].compartment->has_paths ||
                   call->users[1].compartment->has_paths
               ? -EACCES
               : 0;
}

/* The kernel guards another user's file in a sticky folder from O_CREAT only if named there. */
static long name_in_folder(struct held_path *held)
{
    struct stat file = {0};
    sys(fstat, held->fd, &file);
    if (file.st_uid == sys(geteuid) || !file.st_nlink || *held->name != '/' ||
        !(S_ISREG(file.st_mode) || S_ISFIFO(file.st_mode)))
        return 0;
    memcpy(held->given, held->name, PATH_MAX);
    held_path_release(held);
    long error = held_path_find(held, AT_FDCWD, FIND_ENTRY);
    return error || strcmp(held->given, held->name) == 0 ? error : -ENOENT;
}

/* Checks the path in one argument, and has the call use the file that was checked. */
static long check_path(struct checked_call *call, const char *letters, int index,
                       struct held_path *held)
{
    char letter = letters[index];
    uintptr_t *flags = syscall_argument_place(call->registers, letter == 'l' ? 4 : index + 1);
    uintptr_t *path = syscall_argument_place(call->registers, index);
    int opening = letter == 'o' ? (int)*flags : O_WRONLY;
    bool reads = !(opening & (O_ACCMODE | O_CREAT | O_TRUNC));
    int folder = index && letters[index - 1] == 'd'
                     ? (int)syscall_argument(call->registers, index - 1)
                     : AT_FDCWD;
    long error = copy_path(held->given, *path);
    if (!error && letter == 'l' && !*held->given && (*flags & AT_EMPTY_PATH)) {
        text_format(held->given, PATH_MAX, "/proc/thread-self/fd/%d", folder);
        *flags |= AT_SYMLINK_FOLLOW;
    }
    if (!error)
        error = held_path_find(held, folder, search_for(letter, (int)*flags));
    if (error == -EFILTERED || (!error && !*held->name))
        return without_name(call);
    /* `mkdir -p` tries each folder on its way. */
    if (!error && letter == 'k' &&
        sys(newfstatat, AT_FDCWD, held->through, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0)
        error = -EEXIST;
    if (error)
        return error;

    enum path_use use = reads                                ? PATH_READ
                        : letter == 'e'                      ? PATH_REPLACE
                        : (opening & O_TMPFILE) == O_TMPFILE ? PATH_MAKE_WITHIN
                                                             : PATH_WRITE;
    if (!path_rules_judge(call->users[0], held->name, use, held->given) ||
        (call->users[1].compartment != call->users[0].compartment &&
         !path_rules_judge(call->users[1], held->name, use, held->given)) ||
        (confined_holder() && !held->is_entry && !session->audit &&
         !keys_judge_file(held->fd, !reads, confined_holder()->lets_calls_fail)))
        return -EPERM;

    /* The link in /proc must be followed. Nothing that has appeared in an entry's place may be. */
    if (letter == 'o' && held->is_entry) {
        call->may_retry = !(opening & O_EXCL);
        *flags |= O_EXCL;
    } else if (letter == 'o') {
        error = opening & O_CREAT ? name_in_folder(held) : 0;
        *flags = held->is_entry ? *flags | O_NOFOLLOW : *flags & ~(uintptr_t)O_NOFOLLOW;
    }
    *path = (uintptr_t)held->through;
    return error;
}

static long perform_checked(const struct compartment *user, const struct registers *registers,
                            long (*perform)(const struct registers *))
{
    struct checked_call *call = sys_allocate(sizeof *call);
    if (!call)
        return -ENOMEM;
    uintptr_t pc = registers->saved.return_address - 1;
    call->users[0] = party_of_compartment(user, pc);
    call->users[1] = party_of_compartment(confined_holder() ? confined_holder() : user, pc);
    long result;
    do {
        struct registers changed = *registers;
        call->registers = &changed;
        call->may_retry = false;
        syscall_modernize(call->registers);
        const char *letters = known_syscalls[(int)changed.result].buffers;
        result = 0;
        for (int i = 0, count = 0; letters[i] && !result; i++)
            if (syscall_letter_is_path(letters[i]))
                result = check_path(call, letters, i, &call->paths[count++]);
        if (!result)
            result = perform(call->registers);
        held_path_release(&call->paths[0]);
        held_path_release(&call->paths[1]);
    } while (result == -EEXIST && call->may_retry);
    sys(munmap, call, sizeof *call);
    return result;
}

long paths_perform(const struct compartment *subject, const struct registers *registers,
                   long (*perform)(const struct registers *))
{
    int number = (int)registers->result;
    unsigned first = (unsigned)syscall_argument(registers, 0),
             second = (unsigned)syscall_argument(registers, 1);
    subject = syscall_filter_path_user(subject);
    if (!subject->has_paths && !confined_holder())
        return perform(registers);
    if (number == SYS_close || number == SYS_close_range)
        return held_descriptors_spare(registers, first, number == SYS_close ? first : second);
    if (syscall_replaces_descriptor(number))
        return held_descriptors_spare(registers, second, second);
    /* Its flags lie in memory that another thread could change. Its callers fall back on openat. */
    if (number == SYS_openat2)
        return -ENOSYS;
    char unlisted[SYSCALL_NAME_BYTES];
    bool gets_past = number == SYS_open_by_handle_at || number == SYS_chroot ||
                     number == SYS_setns || number == SYS_io_uring_setup;
    if (gets_past && subject->is_learned)
        violation_note(NOTED_NO_PATHS, subject->name, "", "", "");
    if (gets_past && (confined_holder() || !subject->is_learned) &&
        violation_forbid_call(subject->lets_calls_fail,
                              "the system call %s from %s: it would get past the check of paths",
                              syscall_name(number, unlisted), subject->name))
        return -EPERM;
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
