/* Looks in an object's part of formats/narrowing.h. */
#ifndef CORE_NARROWING_H
#define CORE_NARROWING_H

#include "formats/narrowing.h"
#include "rtld/core/object.h"

static inline const struct plan_narrowing *object_narrowing(const struct object *object)
{
    return (const struct plan_narrowing *)(object->tables + object->plan.tables_size) - 1;
}

/* The function that the code at `pc` belongs to, if its frame can be lent; else 0. */
static inline uintptr_t object_lender_at(const struct object *object, uintptr_t pc)
{
    const struct plan_narrowing *part = object_narrowing(object);
    const struct plan_lender *row = row_at_or_before(
        object->tables + part->lenders, part->lender_count, sizeof *row, pc - object->base);
    return row && pc - object->base - row->address < row->size ? object->base + row->function : 0;
}

static inline bool object_wraps_at(const struct object *object, uintptr_t return_address)
{
    const struct plan_narrowing *part = object_narrowing(object);
    const uint32_t *row =
        row_at_or_before(object->tables + part->wrapper_calls, part->wrapper_call_count,
                         sizeof *row, return_address - object->base);
    return row && object->base + *row == return_address;
}

#endif
