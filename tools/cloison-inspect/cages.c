/* Finds what would stop a caged library: at its start, or when it first does so. */
#include <string.h>

#include "policy/checked_calls.h"
#include "policy/files/functions.h"
#include "policy/files/memory.h"
#include "policy/membership.h"
#include "tools/cloison-inspect/model.h"

static void review_part(struct model *model, const struct part *part)
{
    const struct compartment *compartment = part->compartment;
    const char *why = policy_why_not_caged(part->object->facts.is_program,
                                           compartment->restricted && compartment->is_filtered,
                                           object_segment(&part->object->elf, PT_GNU_RELRO));
    if (why)
        list_add(&model->errors,
                 {.kind = "cage",
                  .message = policy_format("%s cannot be caged: %s", compartment->name, why)});
    else if (object_segment(&part->object->elf, PT_TLS))
        list_add(&model->warnings, {.kind = "cage",
                                    .message = policy_format(
                                        "%s is caged, and is stopped if it uses its thread-local "
                                        "variables",
                                        compartment->name)});
}

/* The runtime itself serves the allocator and longjmp. */
static bool needs_common_state(const struct import *import)
{
    const char *soname = import->to->object->facts.soname, *name = import->symbol;
    const struct function_entry *entry = soname ? function_entry_of(soname, name) : NULL;
    return import->is_function && entry && (entry->traits & FUNCTION_HAS_STATE) &&
           strcmp(entry->class_name, "@memory") != 0 && !checked_call_arguments(name) &&
           !strstr(name, "longjmp");
}

void review_cages(struct model *model)
{
    list_each (object, &model->objects)
        list_each (part, &(*object)->parts)
            if (part->compartment->is_caged)
                review_part(model, part);
    list_each (import, &model->imports)
        if (import->from->compartment->is_caged && import->decision.verdict != POLICY_DENIED &&
            needs_common_state(import))
            list_add(&model->warnings,
                     {.kind = "cage",
                      .message = policy_format("%s is caged, and is stopped if %s writes the C "
                                               "runtime's state for it",
                                               import->from->compartment->name, import->symbol)});
}
