/* The runtime's state for each thread, and for each other child that shares our memory. */
#ifndef CORE_THREAD_H
#define CORE_THREAD_H

#include "rtld/core/context.h"
#include "rtld/core/own_stack.h"
#include "rtld/core/process.h"
#include "rtld/core/unwind.h"

/* What pthread_create knows of a thread and the system call that starts it may not. */
struct thread_plan {
    size_t stack_size;                  /* 0 if unknown. */
    union compartment_word stack_owner; /* Who gets a stack that the program supplied; or zero. */
    bool is_detached;                   /* A cage has asked for that, and libc was not told. */
};

/* An instruction that is being let through with more rights (rtld/keys/faults.c). */
struct step {
    uint32_t opened;
    uint8_t exemption, word_count;
    uintptr_t pc, first_word, before[9];
};

/* A jump that is under way (trampolines/follow.c). */
struct jump_state {
    uintptr_t landing_pad;
    struct trusted_frame *unwound;
    bool is_allowed; /* The policy has let a longjmp pass, and its cleanups are running. */
};

/* Handlers that ask for an alternate stack may use it, on threads that are older than they are. */
#define SIGNAL_STACK_BYTES (256 * 1024UL)
/* Below it: a stack for the system calls of code whose own may be nearly full. */
#define HOOK_STACK_BYTES FOREIGN_STACK_BYTES

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): members are grouped by their owner
struct thread {
    struct thread *next, **link;
    struct context *home, *outside;
    struct context *running;
    struct context *spare; /* A floating context, to save going to the pool. */
    uintptr_t thread_pointer;
    bool is_first;
    bool is_guest;          /* A vfork child: its parent waits for it, and cleans up. */
    bool has_foreign_stack; /* It began on its parent's stack, whose size is unknown. */

    /* rtld/arch/ uses these. With protection keys, the selector allows just inside the runtime. */
    char syscall_selector;
    struct own_stack *own_stack;
    stack_t asked_stack;
    struct resumption resumption;
    struct spilled spilled; /* For the C runtime on the native stack, which is common too. */
    struct own_stack *spare_own_stack;
    bool steps_outside; /* For one instruction, the selector allows although it is not inside. */

    struct unwinding left_home; /* Its newest frame there, or zeros (trampolines/follow.h). */
    /* Coroutine stacks that lie inside this thread's own, as arrays in its frames. */
    struct range *carved;
    size_t carved_count, carved_capacity;

    struct heap_thread *heap; /* This belongs to rtld/heap/. */

    /* These belong to rtld/core/syscall_filter.c. */
    bool is_filter_armed;
    const struct compartment *creator;

    /* These belong to rtld/keys/. */
    uint32_t rights_in_kernel;
    struct step step;
    struct jump_state jump;
    uintptr_t guarded_call; /* The stack pointer at one that must not gain the locale's rights. */
    bool is_loading;
    bool has_called;        /* The C library has called the thread's function. */
    bool has_passed_buffer; /* An audit has let one pass for this system call, without a grant. */
    const struct compartment *opener; /* Who has made a tail call to dlopen. */
    struct range lent;                /* The pages of a supplied stack that hold its TLS. */
    uint32_t lent_region;             /* The region that `lent` goes back to. */
    struct variables *caged_variables;

    /* These belong to libc-hooks/. */
    stack_t program_signal_stack;
    uint32_t signal_stack_role; /* Of whoever set that. */
    bool is_cancelled;          /* libc's handler has returned, and left that for later. */
    struct thread_plan next_child;
    struct signal_actions *actions;
    void *signal_stack;       /* The spare one of overflow.h, or that of signal_stack.h. */
    uint64_t blocked_in_name; /* Those of RESERVED_SIGNALS that the program believes blocked. */
    const struct registers *hook_stack_user; /* Where that call left its own stack; or NULL. */
    uint64_t start_mask, start_flags;
    int shut_out_id; /* Its own id, once it is in a Landlock domain of ours. */
    void *exec_memory;
    size_t exec_memory_size;
};

/* Makes the calling thread the first, running as the C runtime on the stack that ends at `top`. */
void thread_start_first(uintptr_t top);

/*
 * A thread that will run as `running` on `stack`, or NULL if there is no memory. This and the next
 * five functions need the runtime's lock.
 */
struct thread *thread_create(union compartment_word running, struct range stack,
                             uintptr_t thread_pointer);
void thread_destroy(struct thread *thread);
/* Shortens its Trusted Stack to what a new thread would get under the present limits. */
void thread_fit_limit(struct thread *thread);
extern struct thread *thread_list;
static inline struct thread *threads_first(void)
{
    return thread_list;
}
struct thread *thread_find(uintptr_t thread_pointer);
/* In the child of a fork. The others' stacks stay mapped, as they do natively. */
void thread_forget_others(struct thread *survivor);

size_t thread_default_stack_size(void);
/* How far down the stack that the kernel made may grow. */
uintptr_t thread_first_stack_low(void);

static inline bool thread_hook_stack_holds(const struct thread *thread, uintptr_t address)
{
    return (uintptr_t)thread->signal_stack - 1 - address < HOOK_STACK_BYTES;
}

struct thread *thread_search_self(void);

static inline struct thread *thread_self(void)
{
    const struct context *context = context_current();
    if (context->is_floating && context->thread_pointer != arch_thread_pointer())
        return thread_search_self();
    return context->thread;
}

static inline void thread_enter(struct thread *thread, struct context *context)
{
    thread->running = context;
    /* A thread that has lost this context reads these two in the other order. */
    context->thread_pointer = thread->thread_pointer;
    IN_ORDER();
    context->thread = thread;
    if (context != context_current())
        arch_set_context(context);
}

/* Goes on as `running`, on a stack that belongs to no context. */
struct context *thread_go_outside(struct thread *thread, union compartment_word running);

#endif
