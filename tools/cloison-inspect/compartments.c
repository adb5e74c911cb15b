/* Puts each object, and each part of a split one, in its compartment. */
#include <search.h>
#include <string.h>

#include "policy/builtin.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/shares.h"
#include "tools/cloison-inspect/model.h"

struct forming {
    struct model *model;
    void *by_name;
};

int compare_compartments(const void *left, const void *right)
{
    const struct compartment *a = left, *b = right;
    return strcmp(a->name, b->name) ?: (int)a->earlier_namesakes - (int)b->earlier_namesakes;
}

static bool is_group(const struct compartment *compartment)
{
    return compartment->origin == ORIGIN_BUILT_IN || compartment->origin == ORIGIN_POLICY;
}

/* The group that `wanted` describes, if it is there already; otherwise a new compartment. */
static struct compartment *find_or_make(struct forming *forming, struct compartment wanted)
{
    struct compartment *made = memcpy(allocate_zeroed(sizeof wanted), &wanted, sizeof wanted);
    for (;; made->earlier_namesakes++) {
        struct compartment *found = *(struct compartment **)policy_checked(
            tsearch(made, &forming->by_name, compare_compartments));
        if (found == made)
            list_add(&forming->model->compartments, made);
        if (found == made || (is_group(found) && is_group(made)))
            return found;
    }
}

static void add_part(struct forming *forming, struct part part, struct compartment wanted)
{
    struct model *model = forming->model;
    struct compartment *compartment = find_or_make(forming, wanted);
    struct object *object = part.object;
    size_t count = compartment->paths.count;
    if (!count || compartment->paths.items[count - 1] != object->facts.path)
        list_add(&compartment->paths, object->facts.path);
    if (!compartment->native_stack_reason)
        compartment->native_stack_reason = wanted.native_stack_reason;

    part.compartment = compartment;
    part.name.full = compartment->name;
    compartment->restricted |= policy_restriction(model->policy, part.name) ||
                               policy_restriction(object->embedded_policy, part.name);
    if (strcmp(compartment->name, POLICY_LIBC) != 0) {
        compartment->is_confined |= policy_protects(model->policy, object->embedded_policy,
                                                    &object->facts, part.name, POLICY_CONFINED);
        compartment->is_private |= policy_protects(model->policy, object->embedded_policy,
                                                   &object->facts, part.name, POLICY_PRIVATE);
    }
    list_add(&object->parts, part);
}

static void note_rivalry(struct model *model, const struct policy_table *table,
                         const struct policy_claim *claim, const char *what)
{
    if (claim->rival)
        list_add(&model->errors,
                 {.kind = "claimed-twice", .message = policy_describe_rivalry(table, claim, what)});
}

static void add_linked_part(struct forming *forming, struct object *object, const char *local)
{
    const struct policy_table *policy = forming->model->policy;
    const char *name = policy_format("%s:%s", object->parts.items[0].own_name, local);
    struct compartment wanted = {.name = name, .origin = ORIGIN_LINK, .reason = ""};
    struct policy_claim claim = policy_claim_part(policy, name);
    note_rivalry(forming->model, policy, &claim, name);
    if (claim.pattern) {
        const struct policy_compartment *group = &policy_compartments(policy)[claim.pattern->owner];
        wanted = (struct compartment){.name = policy_string(policy, group->name),
                                      .origin = ORIGIN_POLICY,
                                      .reason = policy_string(policy, group->comment)};
    }
    add_part(forming, (struct part){object, name, .name.local = local}, wanted);
}

static void add_object(struct forming *forming, struct object *object)
{
    struct policy_set set = {.builtin = policy_builtin(), .user = forming->model->policy};
    struct policy_assignment assigned = policy_assign(&set, &object->facts);
    const char *own_name = policy_assign(&(struct policy_set){0}, &object->facts).name;
    note_rivalry(forming->model, assigned.table, &assigned.claim, own_name);
    enum origin origin = assigned.table == set.builtin ? ORIGIN_BUILT_IN : ORIGIN_POLICY;

    const struct embed_view *embedded = &object->elf.embedded;
    const char *resolved = assigned.table ? NULL : policy_resolved_name(&object->facts);
    add_part(
        forming,
        (struct part){object, own_name, .name.local = embedded->compartment_count ? "" : resolved},
        (struct compartment){.name = assigned.name,
                             .origin = assigned.table ? origin : ORIGIN_OBJECT,
                             .reason = assigned.reason,
                             .native_stack_reason = assigned.native_stack_reason});
    for (uint32_t i = 1; i < embedded->compartment_count; i++)
        add_linked_part(forming, object, embed_compartment_name(embedded, i));
}

void form_compartments(struct model *model)
{
    struct forming forming = {.model = model};
    list_each (object, &model->objects)
        add_object(&forming, *object);
}
