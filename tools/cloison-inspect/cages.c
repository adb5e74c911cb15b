/* Finds what would stop a caged library: at its start, or when it first does so. */
#include <string.h>

#include "policy/checked_calls.h"
#include "policy/files/functions.h"
#include "policy/files/memory.h"
#include "policy/membership.h"
#include "policy/shares.h"
#include "tools/cloison-inspect/model.h"
#include "tools/lib/analysis/thread_locals.h"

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
    else if (object_segment(&part->object->elf, PT_TLS) &&
             !thread_locals_for_cage(&part->object->elf).module)
        list_add(&model->warnings,
                 {.kind = "cage",
                  .message = policy_format(
                      "%s is caged, and is stopped if it uses its thread-local "
                      "variables, which it exports or reaches other than by __tls_get_addr",
                      compartment->name)});
}

/* The runtime itself serves the allocator, longjmp and dlsym, and exceptions need only TLS. */
static bool needs_common_state(const struct import *import)
{
    const char *soname = import->to->object->facts.soname, *name = import->symbol;
    const struct function_entry *entry = soname ? function_entry_of(soname, name) : NULL;
    return import->is_function && entry && (entry->traits & FUNCTION_HAS_STATE) &&
           !(entry->traits & FUNCTION_PASSES) && strcmp(name, "dlsym") != 0 &&
           strcmp(entry->class_name, "@memory") != 0 &&
           (strcmp(entry->class_name, "@exceptions") != 0 || strcmp(soname, "libc.so.6") == 0) &&
           !checked_call_arguments(soname, name) && !strstr(name, "longjmp");
}

static bool writes_anothers_stack(const struct model *model, const struct part *subject)
{
    for (uint32_t i = 0; model->policy && i < model->policy->rules.count; i++)
        list_each (object, &model->objects)
            list_each (owner, &(*object)->parts) {
                struct policy_memory stack = {owner->name, POLICY_REGION_STACK,
                                              .lent_by = &policy_rules(model->policy)[i]};
                if (owner->compartment != subject->compartment &&
                    (policy_shared(model->policy, subject->name, &stack) & POLICY_WRITE))
                    return true;
            }
    return false;
}

static void review_import(struct model *model, const struct import *import)
{
    const char *name = import->from->compartment->name, *message = NULL;
    if (needs_common_state(import))
        message =
            policy_format("%s is caged, and is stopped if %s writes the C runtime's state for it",
                          name, import->symbol);
    else if (strcmp(import->symbol, "pthread_create") == 0 &&
             writes_anothers_stack(model, import->from))
        message = policy_format(
            "%s is caged and can write another's stack, so it is stopped if it starts a thread",
            name);
    if (message)
        list_add(&model->warnings, {.kind = "cage", .message = message});
}

void review_cages(struct model *model)
{
    list_each (object, &model->objects)
        list_each (part, &(*object)->parts)
            if (part->compartment->is_caged)
                review_part(model, part);
    list_each (import, &model->imports)
        if (import->from->compartment->is_caged && import->decision.verdict != POLICY_DENIED)
            review_import(model, import);
}
