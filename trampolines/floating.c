#include "trampolines/floating.h"

#include "rtld/core/shortage.h"

#define FRAME_COUNT 32768
#define STACK_BYTES (8UL << 20)
/* Under RLIMIT_AS, context N gets stacks of an Nth of one of these shares, within these bounds. */
#define SHARES_OF_A_LIMIT 32
#define FRUGAL_STACK_BYTES (256 * 1024UL)
#define FRUGAL_FRAME_COUNT 2048
/* Contexts are numbered from 1. Chunk N holds the 2^N that start at number 2^N. */
#define CHUNK_COUNT 24
#define FIRST_RECLAIM 16
#define MARK_SEED 0x9e3779b97f4a7c15ULL

static char *chunks[CHUNK_COUNT];
static uint32_t last_number, next_reclaim = FIRST_RECLAIM;
/* A stack of free contexts: the top one's number, under a count of changes that tells races. */
static uint64_t free_list;

/* A context is found by its size, so the limit at the program's start decides for them all. */
static size_t frame_count(void)
{
    static size_t count;
    if (!count)
        count = sys_limit(RLIMIT_AS) == RLIM_INFINITY ? FRAME_COUNT : FRUGAL_FRAME_COUNT;
    return count;
}

static size_t stack_size(uint32_t number)
{
    size_t share = sys_limit(RLIMIT_AS) / SHARES_OF_A_LIMIT / number;
    return least(share > FRUGAL_STACK_BYTES ? share : FRUGAL_STACK_BYTES, STACK_BYTES);
}

static unsigned chunk_of(uint32_t number)
{
    return 31U - (unsigned)__builtin_clz(number);
}

/* NULL while its chunk is being mapped. */
static struct context *numbered(uint32_t number)
{
    unsigned chunk = chunk_of(number);
    size_t offset = (number - (1U << chunk)) * context_size(frame_count());
    return chunks[chunk] ? (struct context *)(chunks[chunk] + offset) : NULL;
}

struct context *floating_numbered(uint32_t number)
{
    return number <= last_number ? numbered(number) : NULL;
}

struct context *floating_at(uintptr_t address)
{
    size_t size = context_size(frame_count());
    for (unsigned chunk = 0; chunk < CHUNK_COUNT && 1U << chunk <= last_number; chunk++) {
        size_t offset = address - (uintptr_t)chunks[chunk];
        if (chunks[chunk] && offset < size << chunk)
            return (struct context *)(address - offset % size);
    }
    return NULL;
}

static struct context *create(void)
{
    uint32_t number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
    unsigned chunk = chunk_of(number);
    size_t size = context_size(frame_count()) << chunk;
    if (chunk >= CHUNK_COUNT || !chunks[chunk]) {
        char *memory = chunk < CHUNK_COUNT ? sys_allocate(size) : NULL;
        if (!memory)
            refuse("cannot make a Trusted Stack for a coroutine: %s", shortage_cause());
        if (!__sync_bool_compare_and_swap(&chunks[chunk], NULL, memory))
            sys(munmap, memory, size);
    }
    struct context *context = numbered(number);
    context->is_floating = true;
    context_create(context, frame_count(), stack_size(number));
    context->pool_index = number;
    return context;
}

static uint64_t with_top(uint64_t list, uint32_t number)
{
    return ((list >> 32) + 1) << 32 | number;
}

static void push_free(struct context *context)
{
    for (;;) {
        uint64_t list = __atomic_load_n(&free_list, __ATOMIC_ACQUIRE);
        context->pool_next = (uint32_t)list;
        if (__sync_bool_compare_and_swap(&free_list, list, with_top(list, context->pool_index)))
            return;
    }
}

static struct context *pop_free(void)
{
    for (;;) {
        uint64_t list = __atomic_load_n(&free_list, __ATOMIC_ACQUIRE);
        struct context *context = (uint32_t)list ? numbered((uint32_t)list) : NULL;
        if (!context ||
            __sync_bool_compare_and_swap(&free_list, list, with_top(list, context->pool_next)))
            return context;
    }
}

/* Runs whenever the number in use has grown by a quarter, so its cost per crossing is constant. */
static void reclaim(void)
{
    uint32_t count = last_number, kept = 0;
    for (uint32_t number = 1; number <= count; number++) {
        struct context *context = numbered(number);
        uintptr_t mark = context ? __atomic_load_n(&context->anchor_mark, __ATOMIC_ACQUIRE) : 0;
        /* The stack may have been unmapped, so the kernel reads it. */
        if (!mark || sys_word_holds(context->anchor, mark) ||
            !__sync_bool_compare_and_swap(&context->anchor_mark, mark, 0)) {
            kept++;
            continue;
        }
        context_unwind(context, context->bottom);
        push_free(context);
    }
    next_reclaim = kept + kept / 4 + FIRST_RECLAIM;
}

struct context *floating_acquire(struct thread *thread)
{
    struct context *context = __atomic_exchange_n(&thread->spare, NULL, __ATOMIC_RELAXED);
    if (!context)
        context = pop_free();
    if (!context && last_number >= next_reclaim) {
        reclaim();
        context = pop_free();
    }
    return context ? context : create();
}

void floating_anchor(struct context *context, uintptr_t *anchor)
{
    /* No two uses have the same mark. */
    *anchor = (++context->pool_uses << CHUNK_COUNT | context->pool_index) * MARK_SEED;
    context->anchor = (uintptr_t)anchor;
    __atomic_store_n(&context->anchor_mark, *anchor, __ATOMIC_RELEASE);
}

void floating_release(struct thread *thread, struct context *context)
{
    /* If it has been reclaimed, the anchor was written over on the way here. */
    if (!__atomic_exchange_n(&context->anchor_mark, 0, __ATOMIC_ACQ_REL))
        return;
    context = __atomic_exchange_n(&thread->spare, context, __ATOMIC_RELAXED);
    if (context)
        push_free(context);
}

void floating_forget_thread(struct thread *thread)
{
    if (thread->spare)
        push_free(thread->spare);
    thread->spare = NULL;
}

struct floating_pool floating_pool(void)
{
    return (struct floating_pool){chunks, &last_number, context_size(frame_count())};
}
