#include "rtld/keys/cage_calls.h"

#include <pthread.h>
#include <stdio.h>

#include "rtld/blocks/find.h"
#include "rtld/core/lock.h"
#include "rtld/core/violation.h"
#include "rtld/keys/cage_threads.h"
#include "rtld/keys/destinations.h"
#include "rtld/keys/entry.h"
#include "rtld/keys/regions.h"

const char *caged_checks_of(const struct call *call)
{
    const struct plan_checked_call *row = checks_for(call);
    return row && row->arguments != PLAN_NOWHERE ? object_string(call->object, row->arguments)
                                                 : NULL;
}

bool caged_call_gains_rights(const struct call *call, const char *checks)
{
    const struct compartment *callee = gate_compartment(call->body);
    /* A library that runs in the cage goes on doing so when it calls a function of its own. */
    if (callee->borrows_rights && object_holds(call->object, call->registers->saved.return_address))
        return false;
    if (!callee->serves)
        return !keys_would_lend(call->body, context_current()->role);
    /* sscanf and snprintf make such a call for a stream in their own frames. */
    return checks && !(*checks == CHECKED_UNLOCKED &&
                       is_where_expected(context_current(), call->registers->arguments[0]));
}

static bool is_open_stream(const struct object *libc, uintptr_t address)
{
    bool has_threads = threads_first()->next;
    if (has_threads)
        ((void (*)(void))object_known_body(libc, KNOWN_STREAM_LIST_LOCK))();
    const FILE *stream = ((FILE * (*)(void)) object_known_body(libc, KNOWN_STREAM_LIST_BEGIN))();
    while (stream && (uintptr_t)stream != address)
        stream = stream->_chain;
    if (has_threads)
        ((void (*)(void))object_known_body(libc, KNOWN_STREAM_LIST_UNLOCK))();
    return stream;
}

/* Whether it is a constant string that lacks that character. */
static bool is_constant_without(const char *at, char unwanted)
{
    const struct object *object = object_at((uintptr_t)at);
    for (; object && (object_segment_flags(object, (uintptr_t)at) & (PF_R | PF_W)) == PF_R; at++)
        if (!*at || *at == unwanted)
            return !*at;
    return false;
}

/* What is wrong with an argument, or NULL. */
static const char *fault_in(const struct call *call, enum checked_argument check, uintptr_t value)
{
    const struct object *object = check == CHECKED_OBJECT ? object_at(value) : NULL;
    struct block_origin block;
    bool is_unlocked = check == CHECKED_UNLOCKED || check == CHECKED_CLOSING;
    if ((check == CHECKED_STREAM || is_unlocked) && value && !is_open_stream(call->object, value))
        return "a stream that is not open";
    if (is_unlocked && threads_first()->next)
        return "a stream that another thread could be using";
    if (check == CHECKED_CLOSING &&
        !(block_origin_of(value, &block) && block.allocator == call->caller))
        return "a stream that it has not opened";
    if (check == CHECKED_MODE && !is_constant_without((const char *)value, ','))
        return "a mode that is writable, or names a character set";
    if (check == CHECKED_NAME && value && !is_constant_without((const char *)value, '/'))
        return "a name that is writable, or is a path";
    if (check == CHECKED_FORMAT &&
        (!is_constant_without((const char *)value, 0) || format_reach((const char *)value, check)))
        return "a format that is writable, or has %n";
    if ((check == CHECKED_DESTRUCTOR || check == CHECKED_AT_EXIT ||
         (check == CHECKED_FUNCTION && value)) &&
        !(way_in_body_of(value) && compartment_at(value) == call->caller))
        return "a function that is not its own";
    /* libc would call the copy of whoever ends the thread (rtld/keys/own_copies.h). */
    if (check == CHECKED_FUNCTION && value &&
        (gate_record_of(gate_body_of(value))->traits & GATE_HAS_COPIES))
        return "a template or inline function";
    if (check == CHECKED_KEY        ? !cage_has_handle((pthread_key_t)value)
        : check == CHECKED_LAST_KEY ? !cage_give_up_handle((pthread_key_t)value, false)
                                    : (check == CHECKED_THREAD || check == CHECKED_DETACHED) &&
                                          !cage_give_up_handle(value, check == CHECKED_DETACHED))
        return "a key or thread that is not its own";
    if (check == CHECKED_OBJECT && !(object && (object == call->caller->object ||
                                                object_compartment(object, 0) == call->caller)))
        return "the handle of another object";
    return NULL;
}

/* While a pointer to a block is held, no sweep lets its pages pass to another region. */
void caged_require_buffer(uintptr_t address, size_t size)
{
    struct block block;
    if (!size || cage_variables_hold(address, size))
        return;
    if (!block_find(address, &block) || block.seen.state != BLOCK_LIVE ||
        address - block.start > block.size || size > block.size - (address - block.start) ||
        region_level(site_region(block.seen.allocated), context_current()->role) != LEVEL_WRITE)
        rights_require(address, size, true);
}

/* These could not have the caller's rights alone, and it loses little without them. */
static bool is_left_out(enum checked_argument check, uintptr_t first)
{
    const struct compartment *owner = check == CHECKED_AT_EXIT ? compartment_at(first) : NULL;
    return check == CHECKED_NEEDLESS || (owner && owner->serves && owner != libc_compartment());
}

/* Only so is the new key known. */
static uintptr_t create_key(const struct call *call)
{
    pthread_key_t key, *place = (pthread_key_t *)call->registers->arguments[0];
    uint64_t mask = keys_lock();
    int error = ((int (*)(void *, uintptr_t))call->body)(&key, call->registers->arguments[1]);
    if (!error)
        cage_add_handle(key, false);
    keys_unlock(mask);
    if (!error)
        *place = key;
    return (uintptr_t)error;
}

/* As the checked call. Since its check, the key may have been deleted and become another's. */
static int set_key(pthread_key_t key, const void *value, int (*set)(pthread_key_t, const void *))
{
    int error = set(key, value);
    if (!cage_has_handle(key))
        __builtin_trap();
    return error;
}

bool caged_check_arguments(const struct call *call, const char *checks)
{
    const uintptr_t *argument = call->registers->arguments;
    if (is_left_out(*checks, *argument)) {
        registers_return(call->registers, 0);
        return false;
    }
    /* A large frame of libc's could step over the guard page, into a mapping of the caller's. */
    const struct stack *native = &context_current()->stacks[STACK_NATIVE];
    if (native->top && native->top - native->low < native->high - native->top)
        violation_stop("policy forbids %s, which is caged, to use up the C library's stack",
                       call->caller->name);
    for (const char *check = checks; *check; check++, argument++) {
        if (*check == CHECKED_NOT)
            continue;
        const char *fault = fault_in(call, *check, *argument);
        if (fault)
            violation_forbid("%s, which is caged, to hand %s %s", call->caller->name,
                             object_function_name(call->object, call->body), fault);
        caged_require_buffer(*argument, checked_bytes(*check, argument + 1));
        if (*check == CHECKED_ATTRIBUTES)
            regions_note_reach(role_holder(context_current()->role), REACH_BY_THREAD);
    }
    if (*checks == CHECKED_KEY) {
        call->registers->arguments[2] = call->body;
        call->registers->pc = (uintptr_t)set_key;
    } else if (*checks == CHECKED_NEW_KEY || *checks == CHECKED_DETACHED) {
        registers_return(call->registers, *checks == CHECKED_NEW_KEY ? create_key(call) : 0);
        return false;
    }
    return true;
}

void caged_look_up(const struct call *call)
{
    const char *name = (const char *)call->registers->arguments[1];
    bool is_plain = !call->registers->arguments[0] && is_constant_without(name, 0);
    const struct plan_variable *found =
        is_plain ? object_named(call->object, PLAN_FOUND_BY_DLSYM, name) : NULL;
    if (found && found->part) /* The resolver runs in place of dlsym, with the caller's rights. */
        call->registers->pc = call->object->base + found->address;
    else if (found)
        registers_return(call->registers, call->object->base + found->address);
    else
        violation_stop("policy forbids %s, which is caged, to have dlsym find anything but a "
                       "function of the C library",
                       call->caller->name);
}
