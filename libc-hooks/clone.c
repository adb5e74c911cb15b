/* Every way to make a thread or a process. A child that shares memory needs state of its own. */
#include <linux/sched.h>
#include <string.h>

#include "libc-hooks/hooks.h"
#include "libc-hooks/overflow.h"
#include "libc-hooks/signal_stack.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/heap/heap.h"
#include "rtld/keys/cage_threads.h"
#include "rtld/keys/regions.h"
#include "trampolines/stacks.h"

struct request {
    uint64_t flags;
    uintptr_t stack_top; /* 0 if the child goes on with the caller's stack pointer. */
    size_t stack_size;   /* 0 if unknown. */
    uintptr_t thread_pointer;
    uintptr_t results[3]; /* Where the kernel may write ids. */
};

/* What a child that shares our memory but not our signal actions needs besides. */
struct guest_memory {
    struct signal_actions actions;
    char shelter[CLONE_SHELTER_BYTES];
};

static struct request read_request(const struct registers *registers)
{
    uintptr_t first = syscall_argument(registers, 0), second = syscall_argument(registers, 1);
    const struct clone_args *described = (const struct clone_args *)first;
    switch ((int)registers->result) {
    case SYS_vfork:
        return (struct request){.flags = CLONE_VM | CLONE_VFORK};
    case SYS_clone:
        return (struct request){(uint32_t)first, /* The kernel ignores the rest. */
                                second,
                                0,
                                syscall_argument(registers, CLONE_TLS_ARGUMENT),
                                {syscall_argument(registers, 2),
                                 syscall_argument(registers, CLONE_CHILD_ID_ARGUMENT),
                                 syscall_argument(registers, 2)}};
    case SYS_clone3:
        if (second < CLONE_ARGS_SIZE_VER0 || !memory_is_readable(first))
            return (struct request){0};
        return (struct request){described->flags,
                                described->stack + described->stack_size,
                                described->stack_size,
                                described->tls,
                                {described->parent_tid, described->child_tid, described->pidfd}};
    default:
        return (struct request){0};
    }
}

static _Noreturn void resume_child(struct registers *registers, uintptr_t sp)
{
    registers->result = 0;
    registers->sp = sp ? sp : registers->sp;
    rights_resume(registers);
}

/* Where a child with a new stack runs, and as whom. */
static struct range child_stack(const struct request *request, struct thread_plan plan,
                                union compartment_word *running)
{
    size_t size = request->stack_size ? request->stack_size
                  : plan.stack_size   ? plan.stack_size
                                      : thread_default_stack_size();
    size_t index = plan.stack_owner.all ? word_stack_index(plan.stack_owner) : STACK_NATIVE;
    *running = word_on_stack(*running, index);
    uintptr_t high = align_up(request->stack_top + 1, STACK_ALIGNMENT);
    return (struct range){high > size ? high - size : 0, high};
}

struct copy {
    struct registers *registers;
    struct thread *thread;
    uint64_t mask;
    const struct request *request;
};

static void start_copy(void *argument, uintptr_t sp)
{
    const struct copy *copy = argument;
    keys_unlock(~0ULL);
    thread_forget_others(copy->thread);
    cage_forget_threads();
    copy->thread->is_guest = false;
    if (thread_hook_stack_holds(copy->thread, (uintptr_t)copy))
        copy->thread->hook_stack_user = NULL;
    runtime_unlock(~0ULL);
    if (copy->request->flags & CLONE_CLEAR_SIGHAND)
        signals_install_own(copy->thread);
    syscall_filter_start_child(copy->thread);
    stats_after_fork();
    uint64_t deferred = heap_after_fork(true);
    sys_mask_signals(SIG_SETMASK, copy->mask & ~deferred);
    resume_child(copy->registers, copy->request->stack_top ? sp : 0);
}

/* The lock is held across the call, so that the child finds it free and the lists whole. */
static long clone_copy(struct registers *registers, const struct request *request)
{
    struct copy copy = {registers, thread_self(), 0, request};
    heap_before_fork();
    copy.mask = runtime_lock();
    keys_lock();
    long result = arch_clone(registers, start_copy, &copy, NULL, 0);
    keys_unlock(~0ULL);
    runtime_unlock(copy.mask);
    heap_after_fork(false);
    return result;
}

/* They wait in the room of the first frames, which others cannot read. */
static struct registers *start_registers(const struct thread *thread)
{
    return (struct registers *)(thread->home->bottom + 1);
}

static void start_sharer(void *argument, uintptr_t sp)
{
    struct thread *thread = argument;
    struct registers start = *start_registers(thread);
    start.sp = start.sp ?: sp;
    /* It has inherited its parent's context, which may be gone by now. */
    arch_set_context(thread->home);
    thread_enter(thread, thread->home);
    if (keys_are_on) {
        thread->own_stack->caller_sp = start.sp;
        thread->own_stack->caller_role = thread->home->role;
    }
    signal_stack_start(thread);
    if (thread->start_flags & CLONE_CLEAR_SIGHAND)
        signals_install_own(thread);
    syscall_filter_start_child(thread);
    heap_adopt_thread(thread);
    overflow_start_thread(thread);
    sys_mask_signals(SIG_SETMASK, thread->start_mask);
    resume_child(&start, 0);
}

/* Every compartment uses a thread's TLS, which lies at the top of a stack that the program
 * supplies. */
static void lend_tls(struct thread *child, uintptr_t stack_top)
{
    uint64_t mask = keys_lock();
    const struct page_range *range = range_at(child->thread_pointer);
    uintptr_t end = child->thread_pointer + THREAD_CONTROL_BYTES;
    if (range && range->region >= FIRST_OWNED_REGION && range_low(range) <= stack_top &&
        stack_top < end && region_level(range->region, child->home->role) == LEVEL_WRITE) {
        child->lent = (struct range){stack_top, end < range_high(range) ? end : range_high(range)};
        child->lent_region = range->region;
        region_take_locked(REGION_COMMON, stack_top, child->lent.high - stack_top,
                           PROT_READ | PROT_WRITE);
    }
    keys_unlock(mask);
}

/* Under the runtime's lock. */
static struct stack destroy_child(struct thread *child, uintptr_t spare)
{
    if (child->lent.high)
        region_take(child->lent_region, child->lent.low, child->lent.high - child->lent.low,
                    PROT_READ | PROT_WRITE);
    if (keys_are_on)
        context_unwind(child->home, child->home->bottom);
    cage_release_variables(child, false);
    struct stack spared = stacks_release(child, spare);
    thread_destroy(child);
    return spared;
}

static struct thread *create_sharer(struct thread *parent, const struct registers *registers,
                                    const struct request *request)
{
    struct context *context = context_current();
    union compartment_word running = compartment_of(context->current)->word;
    struct thread_plan plan =
        request->flags & CLONE_THREAD ? parent->next_child : (struct thread_plan){0};
    const struct stack *own = context_stack(context, context->current);
    struct range stack = {registers->sp - FOREIGN_STACK_BYTES,
                          align_up(registers->sp + PAGE_BYTES, PAGE_BYTES)};
    if (request->stack_top)
        stack = child_stack(request, plan, &running);
    else if (stack_holds(own, registers->sp))
        stack = (struct range){own->low, own->top};
    struct thread *child = thread_create(running, stack,
                                         request->flags & CLONE_SETTLS ? request->thread_pointer
                                                                       : parent->thread_pointer);
    if (!child)
        return NULL;
    child->home->role = role_on_entering(context->role, compartment_of(running));
    if (keys_are_on && (request->flags & CLONE_SETTLS))
        lend_tls(child, request->stack_top);
    child->is_guest = request->flags & CLONE_VFORK;
    child->has_foreign_stack =
        !request->stack_top && thread_hook_stack_holds(parent, (uintptr_t)registers);
    child->actions = parent->actions;
    child->blocked_in_name = parent->blocked_in_name;
    child->creator = syscall_filter_client(parent);
    *start_registers(child) = *registers;
    start_registers(child)->sp = request->stack_top ? 0 : registers->sp;
    return child;
}

static long clone_sharer(struct registers *registers, const struct request *request)
{
    struct thread *parent = thread_self();
    struct guest_memory *guest = NULL;
    bool needs_memory = !(request->flags & CLONE_SIGHAND) || !request->stack_top;
    if (needs_memory && !(guest = sys_allocate(sizeof *guest)))
        return -ENOMEM;
    uint64_t mask = runtime_lock();
    struct thread *child = create_sharer(parent, registers, request);
    if (child && !(request->flags & CLONE_SIGHAND))
        child->actions = memcpy(&guest->actions, parent->actions, sizeof guest->actions);
    runtime_unlock(~0ULL);

    long result = -ENOMEM;
    if (child) {
        child->start_mask = mask;
        child->start_flags = request->flags;
        void *shelter = request->stack_top || keys_are_on ? NULL : guest->shelter;
        /* A cage may join the thread only once it exists, and the thread may detach at once. */
        bool is_cages =
            role_holder(context_current()->role)->is_caged && (request->flags & CLONE_THREAD);
        if (is_cages)
            keys_lock();
        result = arch_clone(registers, start_sharer, child, shelter,
                            keys_are_on ? (uintptr_t)child->own_stack : request->stack_top);
        if (is_cages && result > 0)
            cage_add_handle(request->thread_pointer, parent->next_child.is_detached);
        if (is_cages)
            keys_unlock(~0ULL);
    }
    /* Any other child may be gone by now, and has cleaned up after itself. */
    if (result < 0 || (request->flags & CLONE_VFORK)) {
        runtime_lock();
        if (child)
            destroy_child(child, 0);
        runtime_unlock(~0ULL);
        if (guest)
            sys(munmap, guest, sizeof *guest);
    }
    /* glibc tries clone when there is no clone3. */
    if (result != -ENOSYS)
        parent->next_child = (struct thread_plan){0};
    sys_mask_signals(SIG_SETMASK, mask);
    return result;
}

long hook_clone(struct registers *registers)
{
    struct request request = read_request(registers);
    const uint64_t writes[] = {CLONE_PARENT_SETTID, CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID,
                               CLONE_PIDFD};
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        if (request.flags & writes[i])
            rights_require(request.results[i], sizeof(int), true);
    rights_require(request.stack_top ? request.stack_top - 1 : 0, 1, true);
    if ((request.flags & (CLONE_FILES | CLONE_THREAD)) == CLONE_FILES && confined_holder() &&
        violation_forbid_call(
            confined_holder()->lets_calls_fail,
            "a child that shares descriptors from %s: it would get past the check of paths",
            confined_holder()->name))
        return -EPERM;
    return request.flags & CLONE_VM ? clone_sharer(registers, &request)
                                    : clone_copy(registers, &request);
}

/* The first thread's stacks stay, as its native one does: others may be using main's variables. */
void hook_thread_exit(long status)
{
    struct thread *thread = thread_self();
    struct stack own = {0};
    heap_forget_thread(thread);
    thread->rights_in_kernel = NO_RIGHTS;
    if (!thread->is_first && !thread->is_guest) {
        struct own_stack *in_use = thread->own_stack;
        runtime_lock();
        syscall_filter_end_thread();
        thread->own_stack = NULL;
        own = destroy_child(thread, (uintptr_t)&own);
        if (in_use)
            own = (struct stack){.low = own_stack_low(in_use), .high = (uintptr_t)(in_use + 1)};
        runtime_unlock(~0ULL);
    }
    arch_unmap_and_exit(own.low, own.high - own.low, status);
}
