#include "rtld/core/stack_report.h"

#include <string.h>

#include "formats/stack_request.h"
#include "launch/helper.h"
#include "rtld/core/object.h"
#include "rtld/core/thread.h"

/* --audit may make thousands of reports, and each run of the helper holds the thread up. */
static long helper_runs_left = 32;

void stack_report_lift_limit(void)
{
    __atomic_store_n(&helper_runs_left, INT32_MAX, __ATOMIC_RELAXED);
}

static bool say_answer(const char *indent, const char *const *request)
{
    struct bytes lines = helper_consult(session, request);
    for (size_t at = 0; at < lines.size; at += strlen(lines.start + at) + 1)
        say("%s%s", indent, lines.start + at);
    bytes_free(lines);
    return lines.size;
}

void stack_report_advice(const struct denial *denial)
{
    if (helper_runs_left > 0)
        say_answer("", (const char *[]){"cloison-helper", "advise",
                                        (char[]){(char)denial->kind, '\0'}, denial->subject,
                                        denial->owner, denial->symbol, denial->site, NULL});
}

static __attribute__((noinline)) bool say_with_helper(const uintptr_t *recorded, size_t count)
{
    if (__atomic_sub_fetch(&helper_runs_left, 1, __ATOMIC_RELAXED) < 0)
        return false;
    const struct thread *thread = thread_self();
    struct stack_request request = {
        .version = STACK_REQUEST_VERSION,
        .runtime = (uintptr_t)&__ehdr_start,
        .object_name = DEBUG_FIELD(struct object, name),
        .object_link_base = DEBUG_FIELD(struct object, plan.link_base),
        .recorded = (uintptr_t)recorded,
        .recorded_count = count,
        .frame_record = (uintptr_t)__builtin_frame_address(0),
        .context = (uintptr_t)context_current(),
        .home_context = (uintptr_t)thread->home,
        .runtime_stacks = {{own_stack_low(thread->own_stack), OWN_STACK_BYTES},
                           {(uintptr_t)thread->signal_stack, SIGNAL_STACK_BYTES}}};
    char address[24];
    text_format(address, sizeof address, "%lx", (uintptr_t)&request);
    return say_answer("    ", (const char *[]){"cloison-helper", "stack", session->home,
                                               session_runtime(session), address, NULL});
}

static void say_call(uintptr_t return_address, size_t *number)
{
    const struct object *object = object_at(return_address);
    if (object)
        say("    #%lu %s+0x%lx", (*number)++, object->name,
            return_address - 1 - object->base + object->plan.link_base);
}

void stack_report_recorded(const uintptr_t *return_addresses, size_t count)
{
    if (count && !say_with_helper(return_addresses, count))
        for (size_t i = 0, number = 0; i < count; i++)
            say_call(return_addresses[i], &number);
}

void stack_report_current(void)
{
    /* Puts the callers' registers on the stack, where the helper can find them. */
    __builtin_unwind_init();
    if (say_with_helper(NULL, 0))
        return;
    const struct context *context = context_current();
    size_t number = 0;
    for (struct trusted_frame *frame = context->top;
         frame > context->bottom && number < LONGEST_CHAIN; frame = frame_before(frame))
        say_call(frame->saved.return_address, &number);
}
