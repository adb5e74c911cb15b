#include "rtld/core/thread.h"

#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"

/* A thread's memory: its state, its outside context, its home, its hook and signal stacks. */
#define OUTSIDE_OFFSET 2048
_Static_assert(sizeof(struct thread) <= OUTSIDE_OFFSET, "the outside context follows");

/* Natively no call takes less of the stack, so the Trusted Stack is never the first to fill. */
#define SMALLEST_FRAME_BYTES 16
/* Replaces SMALLEST_FRAME_BYTES if the user has limited the address space. */
#define FRUGAL_FRAME_BYTES 512
#define FEWEST_FRAMES 1024
#define MOST_FRAMES (4UL << 20)
#define LARGEST_STACK_BYTES (1UL << 30)
#define USUAL_STACK_BYTES (8UL << 20)
#define SHARES_OF_A_LIMIT 64
#define SMALLEST_STACK_BYTES (16 * 1024UL)
/* The first thread's limit can be raised while it runs. */
#define FIRST_STACK_RESERVE (256UL << 20)
/* The kernel places no mapping this close to the first stack, whatever its limit. */
#define FIRST_STACK_GAP (120UL << 20)

struct thread *thread_list;
static uintptr_t first_stack_low;

uintptr_t thread_first_stack_low(void)
{
    return first_stack_low;
}

/* What one stack may take of an address space that the user has limited. */
static size_t fair_share(void)
{
    size_t space = sys_limit(RLIMIT_AS), data = sys_limit(RLIMIT_DATA);
    return (space < data ? space : data) / SHARES_OF_A_LIMIT;
}

size_t thread_default_stack_size(void)
{
    size_t share = fair_share();
    return least(least(sys_limit(RLIMIT_STACK), LARGEST_STACK_BYTES),
                 share > USUAL_STACK_BYTES ? share : USUAL_STACK_BYTES);
}

static size_t frames_for(size_t stack_size)
{
    bool is_limited = fair_share() < RLIM_INFINITY / SHARES_OF_A_LIMIT;
    size_t count = stack_size / (is_limited ? FRUGAL_FRAME_BYTES : SMALLEST_FRAME_BYTES);
    return least(count > FEWEST_FRAMES ? count : FEWEST_FRAMES, MOST_FRAMES);
}

static size_t mapping_size(size_t frame_count)
{
    return PAGE_BYTES + context_size(frame_count) + HOOK_STACK_BYTES + SIGNAL_STACK_BYTES;
}

/* Whoever recycles a key reads the list with only the keys' lock. */
static void link_first(struct thread *thread)
{
    uint64_t mask = keys_lock();
    thread->next = thread_list;
    thread->link = &thread_list;
    if (thread_list)
        thread_list->link = &thread->next;
    thread_list = thread;
    keys_unlock(mask);
}

static struct thread *create(union compartment_word running, struct range stack, size_t stack_size)
{
    size_t frame_count = frames_for(stack_size);
    struct thread *thread = sys_allocate(mapping_size(frame_count));
    if (!thread)
        return NULL;
    if (keys_are_on && !(thread->own_stack = own_stack_take(thread))) {
        sys(munmap, thread, mapping_size(frame_count));
        return NULL;
    }
    thread->signal_stack = (char *)thread + mapping_size(frame_count) - SIGNAL_STACK_BYTES;
    struct context *outside = thread->outside = (struct context *)((char *)thread + OUTSIDE_OFFSET);
    outside->self = outside;
    /* No frame pointer is odd, so every return takes the general path. */
    outside->top = (struct trusted_frame *)1;
    outside->bottom = outside->top + 1;
    outside->stacks[STACK_FOREIGN].quick_limit = NEVER_QUICK;

    struct context *home = thread->home = (struct context *)((char *)thread + PAGE_BYTES);
    context_create(home, frame_count, stack_size);
    home->thread = thread;
    thread->running = home;
    home->current = running;
    home->bottom->callee_sp = stack.high - RETURN_ADDRESS_BYTES;
    struct stack *given = context_stack(home, running);
    home->given_stack = (uint32_t)(given - home->stacks);
    bool is_slow = compartment_of(running)->is_never_quick ||
                   compartment_of_stack(home->given_stack)->is_never_quick;
    *given = (struct stack){stack.high, is_slow ? NEVER_QUICK : stack.low, stack.low, stack.high};
    link_first(thread);
    return thread;
}

struct thread *thread_create(union compartment_word running, struct range stack,
                             uintptr_t thread_pointer)
{
    size_t size = stack.high - stack.low;
    size = size > SMALLEST_STACK_BYTES ? size : SMALLEST_STACK_BYTES;
    struct thread *thread = create(running, stack, size);
    static bool is_said;
    if (thread)
        thread->thread_pointer = thread_pointer;
    else if (!is_said)
        say("cannot make a Trusted Stack for a new thread: %s", shortage_cause());
    is_said |= !thread;
    return thread;
}

void thread_start_first(uintptr_t top)
{
    size_t size = thread_default_stack_size();
    bool may_reserve = sys_limit(RLIMIT_AS) == RLIM_INFINITY && size < FIRST_STACK_RESERVE;
    size_t most = may_reserve ? FIRST_STACK_RESERVE : size;
    struct range stack = {top - (size > FIRST_STACK_GAP ? size : FIRST_STACK_GAP), top};
    struct thread *thread = create(libc_compartment()->word, stack, size);
    if (!thread)
        refuse("cannot make a Trusted Stack: %s", shortage_cause());
    thread->home->stack_reserve += align_up(most, PAGE_BYTES) - thread->home->stack_size;
    first_stack_low = stack.low;
    thread->is_first = true;
    thread->thread_pointer = arch_thread_pointer();
    arch_set_context(thread->home);
}

void thread_destroy(struct thread *thread)
{
    uint64_t mask = keys_lock();
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    keys_unlock(mask);
    own_stack_unmap(thread->own_stack);
    own_stack_unmap(thread->spare_own_stack);
    if (thread->carved)
        sys(munmap, thread->carved, thread->carved_capacity * sizeof *thread->carved);
    if (thread->exec_memory)
        sys(munmap, thread->exec_memory, thread->exec_memory_size);
    sys(munmap, (char *)thread->signal_stack - HOOK_STACK_BYTES,
        HOOK_STACK_BYTES + SIGNAL_STACK_BYTES);
    sys(munmap, thread, (uintptr_t)thread->home->end + PAGE_BYTES - (uintptr_t)thread);
}

void thread_fit_limit(struct thread *thread)
{
    struct context *home = thread->home;
    size_t count = frames_for(home->stack_size);
    uintptr_t guard = (uintptr_t)home + context_size(count) - PAGE_BYTES;
    uintptr_t end = (uintptr_t)home->end;
    /* The thread may be running, so it must be far from the new end. Copied words go by the old. */
    if (guard >= end || home->top > home->bottom + count / 2 || home->copied_words ||
        sys(mprotect, guard, PAGE_BYTES, PROT_NONE) != 0)
        return;
    home->end = (struct trusted_frame *)guard;
    sys(munmap, guard + PAGE_BYTES, end - guard);
}

struct thread *thread_find(uintptr_t thread_pointer)
{
    struct thread *thread = thread_list;
    while (thread && (thread->thread_pointer != thread_pointer || thread->is_guest))
        thread = thread->next;
    return thread;
}

/* A coroutine took the context that this thread last used to another thread. */
struct thread *thread_search_self(void)
{
    uint64_t mask = runtime_lock();
    struct thread *thread = thread_find(arch_thread_pointer());
    runtime_unlock(mask);
    return thread ? thread : context_current()->thread;
}

struct context *thread_go_outside(struct thread *thread, union compartment_word running)
{
    const struct compartment *compartment = compartment_of(running);
    thread->outside->current = word_on_stack(compartment->word, STACK_FOREIGN);
    const struct context *context = context_current();
    bool keeps_role = compartment->borrows_rights && context->current.id == running.id;
    thread->outside->role =
        keeps_role ? context->role : role_on_entering(context->role, compartment);
    thread_enter(thread, thread->outside);
    return thread->outside;
}

void thread_forget_others(struct thread *survivor)
{
    thread_list = NULL;
    link_first(survivor);
}
