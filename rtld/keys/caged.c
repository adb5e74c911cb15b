#include "rtld/keys/caged.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "policy/checked_calls.h"
#include "rtld/blocks/find.h"
#include "rtld/core/violation.h"
#include "rtld/keys/entry.h"
#include "rtld/keys/regions.h"

/* The start of glibc's struct link_map, which has been so since version 2.4. */
struct private_link_map {
    struct link_map public;
    void *real, *namespace, *names;
    const Elf64_Dyn *entries[DT_NUM];
};

void caged_take_object(const struct object *object)
{
    for (uint32_t i = 0; keys_have_cages && i < object_count(object, PLAN_PARTS); i++) {
        const struct compartment *part = object_compartment(object, i);
        const char *why =
            object->is_program ? "it is the program"
            : !part->is_restricted || !(part->has_syscall_rule || part->is_learned)
                ? "the policy must limit it with both \"acls\" and \"syscalls\""
            : region_is_owned(range_region_at((uintptr_t)object->map->l_ld))
                ? "it could change the loader's tables, since it was linked without -z relro"
                : NULL;
        if (part->is_caged && why)
            refuse("%s: cannot be caged: %s", object->facts.path, why);
        /* Binding a function later would write the loader's data with a caged role's rights. */
        if (part->is_caged || part->serves || part->borrows_rights)
            ((struct private_link_map *)object->map)->entries[DT_BIND_NOW] = object->map->l_ld;
    }
}

/* Before 2.37, glibc notes the size of memory at its first sort that needs more than the stack. */
void caged_prepare_libc(void)
{
    const struct object *libc = keys_have_cages ? object_defining(KNOWN_ERRNO_LOCATION) : NULL;
    if (libc)
        ((void (*)(void *, size_t, size_t, void *))object_known_body(libc, KNOWN_QSORT))(
            NULL, 0, SIZE_MAX / 2, NULL);
}

static const char *checks_for(const struct call *call)
{
    if (!object_known(call->object, KNOWN_STREAM_LIST_BEGIN) ||
        (gate_record_of(call->body)->traits & GATE_KEEPS_RIGHTS))
        return NULL;
    const struct plan_gate *gate = object_gate_at(call->object, call->body);
    const uint32_t *names = object_table(call->object, PLAN_NAMES, uint32_t) + gate->first_name;
    const char *checks = NULL;
    for (uint32_t i = 0; !checks && i < gate->name_count; i++)
        checks = checked_call_arguments(object_string(call->object, names[i]));
    return checks;
}

bool caged_call_gains_rights(const struct call *call)
{
    return gate_compartment(call->body)->serves
               ? checks_for(call) != NULL
               : !keys_would_lend(call->body, context_current()->role);
}

static bool is_open_stream(const struct object *libc, uintptr_t address)
{
    ((void (*)(void))object_known_body(libc, KNOWN_STREAM_LIST_LOCK))();
    const FILE *stream = ((FILE * (*)(void)) object_known_body(libc, KNOWN_STREAM_LIST_BEGIN))();
    while (stream && (uintptr_t)stream != address)
        stream = stream->_chain;
    ((void (*)(void))object_known_body(libc, KNOWN_STREAM_LIST_UNLOCK))();
    return stream;
}

static bool is_constant(const struct object *object, const char *at)
{
    return object && (object_segment_flags(object, (uintptr_t)at) & (PF_R | PF_W)) == PF_R;
}

/* Takes each % for the start of a conversion, since libraries differ on where a bad one ends. */
static bool is_harmless_format(const char *at)
{
    const struct object *object = object_at((uintptr_t)at);
    for (bool converts = false; is_constant(object, at) && !(converts && *at == 'n'); at++) {
        if (!*at)
            return true;
        bool modifies = *at <= '9';
        for (const char *letter = "IhlqLjzZtwf"; *letter; letter++)
            modifies |= *at == *letter && (*at != 'f' || at[-1] == 'w');
        converts = *at == '%' || (converts && modifies);
    }
    return false;
}

static bool is_plain_mode(const char *at)
{
    const struct object *object = object_at((uintptr_t)at);
    while (is_constant(object, at) && *at && *at != ',')
        at++;
    return is_constant(object, at) && !*at;
}

static size_t bytes_written(enum checked_argument check, const uintptr_t *next)
{
    size_t product;
    return check == CHECKED_BYTES  ? next[0]
           : check == CHECKED_LINE ? (unsigned)next[0]
           : check == CHECKED_ELEMENTS
               ? __builtin_mul_overflow(next[0], next[1], &product) ? SIZE_MAX : product
           : check == CHECKED_TIME ? sizeof(struct tm)
           : check == CHECKED_LIST ? sizeof(va_list)
                                   : 0;
}

/* What is wrong with an argument, or NULL. */
static const char *fault_in(const struct call *call, enum checked_argument check, uintptr_t value)
{
    const struct object *object = object_at(value);
    struct block_origin block;
    bool is_unlocked = check == CHECKED_UNLOCKED || check == CHECKED_CLOSING;
    if ((check == CHECKED_STREAM || is_unlocked) && value && !is_open_stream(call->object, value))
        return "a stream that is not open";
    if (is_unlocked && threads_first()->next)
        return "a stream that another thread could be using";
    if (check == CHECKED_CLOSING &&
        !(block_origin_of(value, &block) && block.allocator == call->caller))
        return "a stream that it has not opened";
    if (check == CHECKED_MODE && !is_plain_mode((const char *)value))
        return "a mode that is writable, or names a character set";
    if (check == CHECKED_FORMAT && !is_harmless_format((const char *)value))
        return "a format that is writable, or has %n";
    if (check == CHECKED_FUNCTION &&
        !(gate_body_of(value) && gate_compartment(gate_body_of(value)) == call->caller))
        return "a function that is not its own";
    if (check == CHECKED_OBJECT && !(object && (object == call->caller->object ||
                                                object_compartment(object, 0) == call->caller)))
        return "the handle of another object";
    return NULL;
}

void caged_check_arguments(const struct call *call)
{
    const uintptr_t *argument = call->registers->arguments;
    for (const char *check = checks_for(call); check && *check; check++, argument++) {
        const char *fault = fault_in(call, *check, *argument);
        if (fault)
            violation_forbid("%s, which is caged, to hand %s %s", call->caller->name,
                             object_function_name(call->object, call->body), fault);
        rights_require(*argument, bytes_written(*check, argument + 1), true);
    }
}

/* Only trying shows where this glibc keeps the list. */
static bool is_cleanup_list(const struct object *libc, const uintptr_t *word)
{
    struct _pthread_cleanup_buffer probe;
    ((void (*)(void *, void *, void *))object_known_body(libc, KNOWN_CLEANUP_PUSH))(&probe, 0, 0);
    bool is_list = *word == (uintptr_t)&probe;
    ((void (*)(void *, int))object_known_body(libc, KNOWN_CLEANUP_POP))(&probe, 0);
    return is_list;
}

enum exemption caged_exemption_for(const struct access *access)
{
    const struct object *libc = object_defining(KNOWN_ERRNO_LOCATION);
    int *(*locate_errno)(void) = (void *)object_known_body(libc, KNOWN_ERRNO_LOCATION);
    struct plain_access plain = arch_plain_access(access->pc);
    /* The runtime tries only the first byte of a buffer. */
    if (!plain.size || runtime_holds(access->pc))
        return NOT_EXEMPT;
    if (access->address == (uintptr_t)locate_errno() && plain.size <= sizeof(int))
        return EXEMPT_OUTRIGHT;
    bool is_for_cancelling =
        access->address - thread_self()->thread_pointer < THREAD_CONTROL_BYTES &&
        (plain.is_exchange || is_cleanup_list(libc, (const uintptr_t *)access->address));
    return is_for_cancelling ? EXEMPT_BY_SKIPPING : NOT_EXEMPT;
}
