#include "rtld/keys/destinations.h"

#include <pthread.h>
#include <stdarg.h>
#include <time.h>
#include <wchar.h>

#include "rtld/blocks/find.h"
#include "rtld/core/lock.h"
#include "rtld/core/violation.h"
#include "rtld/keys/denials.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/runtime_data.h"

uint64_t keys_plain_pages[PLAIN_PAGE_ROWS];

const struct plan_checked_call *checks_for(const struct call *call)
{
    const struct object *object = call->object;
    uintptr_t stub = call->body - GATE_BODY - object->gates;
    const struct plan_checked_call *row =
        object_row(object, PLAN_CHECKED_CALLS, struct plan_checked_call, object->base + stub);
    return row && row->stub == stub ? row : NULL;
}

size_t checked_bytes(enum checked_argument check, const uintptr_t *next)
{
    size_t product;
    switch (check) {
    case CHECKED_ELEMENTS:
        return __builtin_mul_overflow(next[0], next[1], &product) ? SIZE_MAX : product;
    case CHECKED_BYTES:
        return next[0];
    case CHECKED_LINE:
        return (unsigned)next[0];
    case CHECKED_ADDRESSES:
        return (unsigned)next[0] * sizeof(void *);
    default:
        return check == CHECKED_TIME      ? sizeof(struct tm)
               : check == CHECKED_DATE    ? sizeof "Thu Jan  1 00:00:00 1970\n"
               : check == CHECKED_LIST    ? sizeof(va_list)
               : check == CHECKED_WORD    ? sizeof(void *)
               : check == CHECKED_NEW_KEY ? sizeof(pthread_key_t)
                                          : 0;
    }
}

static bool is_among(int letter, const char *letters)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters;
}

/* It stays at the end. */
static int take_letter(const char **at, enum checked_argument kind)
{
    bool is_wide = kind == CHECKED_WIDE_FORMAT || kind == CHECKED_WIDE_SCAN;
    int letter = is_wide ? *(const wchar_t *)*at : **at;
    *at += !letter ? 0 : is_wide ? sizeof(wchar_t) : 1;
    return letter;
}

/* It may count too many. Only a standard letter ends a conversion of printf's, which can learn
 * more. */
size_t format_reach(const char *format, enum checked_argument kind)
{
    bool scans = checked_is_scan(kind), writes = scans;
    size_t count = 0, position = 0;
    for (int letter; format && (letter = take_letter(&format, kind));) {
        if (letter != '%' || (letter = take_letter(&format, kind)) == '%')
            continue;
        size_t words = 1, number = 0;
        int before = 0;
        for (; scans ? is_among(letter, "0123456789$*'IhjlLmqtz")
                     : letter && letter != 'n' &&
                           (before == 'w' || !is_among(letter, "diouxXeEfFgGaAcspm"));
             before = letter, letter = take_letter(&format, kind)) {
            position = letter == '$' ? greatest(position, number) : position;
            number = is_among(letter, "0123456789") ? 10 * number + (size_t)(letter - '0') : 0;
            if (is_among(letter, scans ? "$*" : "%*"))
                words = scans ? 0 : words + 1;
        }
        writes |= letter == 'n';
        /* A long double takes two words, and perhaps one to align it. */
        count += words + (!scans && before > '9' && is_among(letter, "eEfFgGaA") ? 2 : 0);
        if (scans && letter == '[' && take_letter(&format, kind) == '^')
            take_letter(&format, kind);
        for (bool is_in_set = scans && letter == '['; is_in_set && letter && letter != ']';)
            letter = take_letter(&format, kind);
    }
    return writes ? count + position : 0;
}

/* Whether no overrun from there reaches the C runtime's memory: a gap or a constant comes first. */
static bool is_fenced(uintptr_t address)
{
    struct block block;
    if (block_find(address, &block))
        return block.pool && !block.pool->is_paged &&
               region_is_owned(site_region(block.seen.allocated));
    return object_at(address) && !object_at(address)->is_program &&
           region_is_owned(range_region_at(address));
}

static uintptr_t first_runtimes_page(uintptr_t address, size_t size)
{
    const struct page_range *range;
    for (uintptr_t at = address; at - address < size && (range = range_at(at));
         at = greatest(at + 1, range_high(range))) {
        if (region_is_runtimes(range->region))
            return at;
        if (region_level(range->region, context_current()->role) != LEVEL_WRITE)
            break;
    }
    return 0;
}

/* Where a buffer leaves its block of the C runtime's, or runs on into that one's memory; or 0. */
static uintptr_t overrun_of(uintptr_t address, size_t size)
{
    struct block_origin block;
    if (region_is_runtimes(range_region_at(address)) && block_origin_of(address, &block))
        return size - 1 < block.start + block.size - address ? 0 : block.start + block.size;
    uint64_t start = keys_begin_reading();
    uintptr_t found = first_runtimes_page(address, size);
    if (keys_read_whole(start))
        return found;
    uint64_t mask = keys_lock();
    found = first_runtimes_page(address, size);
    keys_unlock(mask);
    return found;
}

/* The size is 0 if it is not known. */
static void check(const struct call *call, uintptr_t address, size_t size)
{
    struct context *context = context_current();
    if (word_stack_index(context->current) > STACK_NATIVE && is_where_expected(context, address))
        return;
    uintptr_t guarded = runtime_data_is_guarded(address) ? address : overrun_of(address, size);
    /* Each write of a function with no state is looked at, unless it gains the locale's rights. */
    if (guarded && (gate_record_of(call->body)->traits & GATE_KEEPS_RIGHTS))
        thread_self()->guarded_call = call->registers->sp;
    else if (guarded)
        deny_outright(guarded, 0, LEVEL_WRITE);
    else if (is_fenced(address))
        keys_plain_pages[address / PAGE_BYTES % PLAIN_PAGE_ROWS] = address / PAGE_BYTES;
}

/* As in strptime(text, format, localtime(&now)). Text could forge a time's pointer to its zone. */
static bool fits_static_result(const struct call *call, enum checked_argument kind,
                               uintptr_t address, size_t size)
{
    const struct plan_result *row =
        object_row(call->object, PLAN_RESULTS, struct plan_result, address);
    size_t offset = row ? address - call->object->base - row->address : 0;
    return row && row->is_time == (kind == CHECKED_TIME) && offset < row->size &&
           size - 1 < row->size - offset;
}

static uintptr_t argument(const struct call *call, size_t index, size_t stack_bytes)
{
    const size_t in_registers = COUNT_OF(call->registers->arguments);
    if (index < in_registers)
        return call->registers->arguments[index];
    if (index - in_registers < stack_bytes / sizeof(uintptr_t))
        return (
            (const uintptr_t *)(call->registers->sp + RETURN_ADDRESS_BYTES))[index - in_registers];
    violation_forbid("%s to hand %s a format that writes through more arguments than it is given",
                     call->caller->name, object_function_name(call->object, call->body));
    return 0;
}

static void check_format(const struct call *call, const char *checks, size_t index,
                         size_t stack_bytes)
{
    const uintptr_t *given = call->registers->arguments + index;
    size_t count = format_reach((const char *)*given, checks[index]);
    size_t size = checked_is_scan(checks[index]) ? 0 : sizeof(long);
    if (checks[index + 1] != CHECKED_LIST) {
        for (size_t i = 1; i <= count; i++)
            check(call, argument(call, index + i, stack_bytes), size);
    } else if (count) {
        va_list list;
        va_copy(list, *(va_list *)given[1]);
        while (count--)
            check(call, va_arg(list, uintptr_t), size);
        va_end(list);
    }
}

void destinations_check(const struct call *call, size_t stack_bytes)
{
    const struct plan_checked_call *row = checks_for(call);
    const char *checks = row ? object_string(call->object, row->destinations) : "";
    if (thread_self()->guarded_call == call->registers->sp)
        thread_self()->guarded_call = 0;
    for (size_t i = 0; checks[i]; i++) {
        if (checks[i] == CHECKED_NOT || checks[i] == CHECKED_LIST)
            continue;
        if (checked_is_format(checks[i])) {
            check_format(call, checks, i, stack_bytes);
            continue;
        }
        uintptr_t address = argument(call, i, stack_bytes);
        size_t size = checked_bytes(checks[i], call->registers->arguments + i + 1);
        if (!fits_static_result(call, checks[i], address, size))
            check(call, address, size);
    }
}
