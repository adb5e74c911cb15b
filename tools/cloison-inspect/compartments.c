/* Puts each object, and each part of a split one, in its compartment. */
#include <search.h>
#include <string.h>

#include "policy/builtin.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/membership.h"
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

/* `own_name` is the part's name before any grouping, and `name` is as for policy_membership. */
static void add_part(struct forming *forming, struct object *object, const char *own_name,
                     struct policy_name name)
{
    struct model *model = forming->model;
    struct policy_set set = {policy_builtin(), model->policy, object->embedded_policy};
    struct policy_membership member = policy_membership(&set, &object->facts, name);
    const struct policy_assignment *assigned = &member.assigned;
    if (assigned->claim.rival)
        list_add(&model->errors,
                 {.kind = "claimed-twice",
                  .message = policy_describe_rivalry(assigned->table, &assigned->claim, own_name)});
    enum origin origin = assigned->table == set.builtin ? ORIGIN_BUILT_IN
                         : assigned->table              ? ORIGIN_POLICY
                         : name.full                    ? ORIGIN_LINK
                                                        : ORIGIN_OBJECT;
    struct compartment *compartment = find_or_make(
        forming,
        (struct compartment){.name = assigned->name, .origin = origin, .reason = assigned->reason});

    size_t count = compartment->paths.count;
    if (!count || compartment->paths.items[count - 1] != object->facts.path)
        list_add(&compartment->paths, object->facts.path);
    if (!compartment->native_stack_reason)
        compartment->native_stack_reason = assigned->native_stack_reason;
    compartment->restricted |= member.is_restricted;
    if (strcmp(compartment->name, POLICY_LIBC) != 0) {
        compartment->is_confined |= member.is_confined;
        compartment->is_caged |= member.is_caged;
        compartment->is_filtered |= member.is_filtered;
        compartment->is_private |= member.is_private;
    }
    list_add(&object->parts, {object, own_name, member.name, compartment});
}

static void add_object(struct forming *forming, struct object *object)
{
    object->facts.is_program = object == forming->model->objects.items[0];
    const char *own_name = policy_assign(&(struct policy_set){0}, &object->facts).name;
    const struct embed_view *embedded = &object->elf.embedded;
    add_part(forming, object, own_name,
             (struct policy_name){NULL, embedded->compartment_count ? "" : NULL});
    for (uint32_t i = 1; i < embedded->compartment_count; i++) {
        const char *local = embed_compartment_name(embedded, i);
        const char *full = policy_format("%s:%s", own_name, local);
        add_part(forming, object, full, (struct policy_name){full, local});
    }
}

void form_compartments(struct model *model)
{
    struct forming forming = {.model = model};
    list_each (object, &model->objects)
        add_object(&forming, *object);
}
