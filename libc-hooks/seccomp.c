/*
 * A filter that the program installs knows nothing of the runtime's system calls, so it is
 * installed with an appeal at its end. The program's steps judge every call, and each verdict but
 * "allow" goes to the appeal, which upholds it unless the call has the runtime's mark
 * (base/x86_64/marks.h).
 */
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <string.h>

#include "libc-hooks/hooks.h"
#include "libc-hooks/own_calls.h"
#include "rtld/core/memory.h"
#include "rtld/core/sleepers.h"
#include "rtld/core/syscall_filter.h"

#define STEP(...) ((struct sock_filter)BPF_STMT(__VA_ARGS__))
#define LOAD(field) BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, then, otherwise) BPF_JUMP(BPF_JMP | BPF_JEQ, value, then, otherwise)
#define ANSWER(verdict) BPF_STMT(BPF_RET, verdict)
#define RECALL_VERDICT BPF_STMT(BPF_LD | BPF_MEM, 0)
#define UPHOLD RECALL_VERDICT, BPF_STMT(BPF_RET | BPF_A, 0)
/* Leaves a number that is lower for a harsher verdict, and the same for both ways to kill. */
#define RECALL_ACTION RECALL_VERDICT, BPF_STMT(BPF_ALU | BPF_AND, SECCOMP_RET_ACTION)

/* Entered with the verdict in the accumulator. Goes on past its end for the runtime's own calls. */
static const struct sock_filter appeal_start[] = {
    BPF_STMT(BPF_ST, 0),
    LOAD(arch),
    IF_EQUAL(ARCH_AUDIT_NAME, 0, 12),
    /* These two carry no mark. They only go on with what one of the runtime's signals held up. */
    LOAD(nr),
    IF_EQUAL(SYS_rt_sigreturn, 13, 0),
    IF_EQUAL(SYS_restart_syscall, 12, 0),
    LOAD(instruction_pointer),
    BPF_STMT(BPF_MISC | BPF_TAX, 0),
    BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args[5]) + sizeof(uint32_t)),
    BPF_STMT(BPF_ALU | BPF_SUB | BPF_X, 0),
    IF_EQUAL(MARK_OF_OWN_CALL, 8, 0),
    IF_EQUAL(MARK_OF_LOCKED_CALL, 0, 3),
    RECALL_ACTION,
    BPF_JUMP(BPF_JMP | BPF_JGE, SECCOMP_RET_ERRNO, 0, 2),
    UPHOLD,
    ANSWER(SECCOMP_RET_ERRNO | EUNLOCK),
    ANSWER(SECCOMP_RET_ALLOW),
};

/* A call of the runtime's that is not admitted fails, so that it can do without or say why not. */
static const struct sock_filter appeal_end[] = {
    RECALL_ACTION,
    BPF_JUMP(BPF_JMP | BPF_JGT, SECCOMP_RET_ERRNO, 1, 0),
    ANSWER(SECCOMP_RET_ERRNO | EFILTERED),
    UPHOLD,
};

/* The kernel's strict mode has no room for an appeal. */
static const struct sock_filter strict_mode[] = {
    LOAD(arch),
    IF_EQUAL(ARCH_AUDIT_NAME, 0, 4),
    LOAD(nr),
    IF_EQUAL(SYS_read, 3, 0),
    IF_EQUAL(SYS_write, 2, 0),
    IF_EQUAL(SYS_exit, 1, 0),
    ANSWER(SECCOMP_RET_TRAP | STRICT_MODE_TRAP),
    ANSWER(SECCOMP_RET_ALLOW),
};

struct amended {
    struct sock_fprog filter;
    /* Each of the program's steps, and two for each of its verdicts. */
    struct sock_filter
        steps[3 * BPF_MAXINSNS + COUNT_OF(appeal_start) + OWN_CALLS_STEPS + COUNT_OF(appeal_end)];
};

/* The kernel rejects a filter that could run past its end, where ours would hide that. */
static bool is_whole(const struct sock_fprog *filter)
{
    if (!filter || !memory_range_is_readable(filter, sizeof *filter) || !filter->len ||
        filter->len > BPF_MAXINSNS ||
        !memory_range_is_readable(filter->filter, filter->len * sizeof *filter->filter))
        return false;
    for (size_t i = 0; i < filter->len; i++) {
        const struct sock_filter *step = &filter->filter[i];
        size_t skipped = BPF_CLASS(step->code) != BPF_JMP ? 0
                         : BPF_OP(step->code) == BPF_JA   ? step->k
                         : step->jt > step->jf            ? step->jt
                                                          : step->jf;
        if (BPF_CLASS(step->code) != BPF_RET && i + 1 + skipped >= filter->len)
            return false;
    }
    return true;
}

static struct sock_filter jump(const struct sock_filter *from, const struct sock_filter *to)
{
    return STEP(BPF_JMP | BPF_JA, (uint32_t)(to - from - 1));
}

/* Each step keeps its place, so the program's jumps need no change. Returns the new length. */
static size_t amend(struct sock_filter *steps, size_t count)
{
    /* A pair of steps for each constant verdict loads it, and jumps to the appeal. */
    struct sock_filter *pairs = steps + count, *next = pairs;
    for (struct sock_filter *step = steps; step < pairs; step++) {
        if (step->code == (BPF_LD | BPF_ABS) &&
            align_down(step->k, 8) == offsetof(struct seccomp_data, instruction_pointer))
            refuse("the program's seccomp filter judges system calls by their address, and "
                   "Cloison makes some of them from another");
        if (step->code != BPF_RET || step->k == SECCOMP_RET_ALLOW)
            continue;
        struct sock_filter *pair = pairs;
        while (pair < next && pair->k != step->k)
            pair += 2;
        *pair = STEP(BPF_LD | BPF_IMM, step->k);
        next += pair == next ? 2 : 0;
        *step = jump(step, pair);
    }
    for (struct sock_filter *step = steps; step < next; step++)
        if (step < pairs ? step->code == (BPF_RET | BPF_A) : (step - pairs) % 2)
            *step = jump(step, next);
    memcpy(next, appeal_start, sizeof appeal_start);
    next = own_calls_admit(next + COUNT_OF(appeal_start));
    memcpy(next, appeal_end, sizeof appeal_end);
    return (size_t)(next - steps) + COUNT_OF(appeal_end);
}

static long install(struct registers call, const struct sock_filter *steps, size_t count)
{
    struct amended *amended = sys_allocate(sizeof *amended);
    if (!amended)
        return -ENOMEM;
    size_t length = amend(memcpy(amended->steps, steps, count * sizeof *steps), count);
    if (length > BPF_MAXINSNS)
        refuse("the program's seccomp filter has %lu instructions and the runtime must add %lu, "
               "but the kernel takes at most %d",
               count, length - count, BPF_MAXINSNS);
    amended->filter = (struct sock_fprog){(unsigned short)length, amended->steps};
    call.arguments[2] = (uintptr_t)&amended->filter;
    long result = syscall_perform(&call);
    session->has_seccomp_filter |= result >= 0;
    sys(munmap, amended, sizeof *amended);
    return result;
}

/* Strict mode also stops the time-stamp counter. It allows no exec, so privileges are moot. */
static long enter_strict_mode(void)
{
    sys(prctl, PR_SET_NO_NEW_PRIVS, 1);
    sys(prctl, PR_SET_TSC, PR_TSC_SIGSEGV);
    struct registers call = {.result = SYS_prctl,
                             .arguments = {PR_SET_SECCOMP, SECCOMP_MODE_FILTER}};
    return install(call, strict_mode, COUNT_OF(strict_mode));
}

/* Whatever the kernel would reject goes to it unchanged. */
long hook_seccomp(const struct registers *registers)
{
    const uintptr_t *words = registers->arguments;
    const struct sock_fprog *filter = (const struct sock_fprog *)words[2];
    bool is_prctl = (int)registers->result == SYS_prctl;
    bool is_filter =
        is_prctl ? words[1] == SECCOMP_MODE_FILTER : (int)words[0] == SECCOMP_SET_MODE_FILTER;
    bool is_strict = is_prctl
                         ? words[1] == SECCOMP_MODE_STRICT
                         : (int)words[0] == SECCOMP_SET_MODE_STRICT && !(int)words[1] && !filter;
    /* dlsym may wake a gate, and the filter may forbid what that takes. */
    if (is_strict || (is_filter && filter))
        sleepers_wake_all(objects_first());
    if (is_strict && sys(prctl, PR_GET_SECCOMP) == SECCOMP_MODE_DISABLED)
        return enter_strict_mode();
    return is_filter && is_whole(filter) ? install(*registers, filter->filter, filter->len)
                                         : syscall_perform(registers);
}
