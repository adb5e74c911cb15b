#include "rtld/keys/objects.h"
#include "rtld/keys/copies.h"

#include "patch.h"
#include "rtld/core/memory.h"
#include "rtld/core/overlay.h"
#include "rtld/core/party.h"
#include "rtld/core/violation.h"
#include "rtld/keys/caged.h"
#include "rtld/keys/lending.h"
#include "rtld/keys/regions.h"

/* glibc's is larger than the public part that <link.h> shows. */
#define LINK_MAP_BYTES 1280

void keys_take_libc(void)
{
    libc_compartment()->serves = libc_compartment()->is_judged = keys_are_on;
    if (keys_are_on)
        regions_add_compartment(libc_compartment());
}

/* A library that spells such bytes out is not confined, even though its plan has changed them. */
static const struct plan_hazard *hidden_hazard(const struct object *object, bool is_to_be_confined)
{
    object_each_row (hazard, object, PLAN_HAZARDS, struct plan_hazard)
        if (hazard->kind == HAZARD_HIDDEN ||
            (is_to_be_confined && hazard->kind == HAZARD_WAS_IN_CONSTANT))
            return hazard;
    return NULL;
}

static const char *why_unconfinable(const struct object *object)
{
    return object->plan.flags & PLAN_EXECUTABLE_STACK ? "it asks for an executable stack"
           : !object_count(object, PLAN_GATES)        ? "it runs in its caller's compartment"
                                                      : NULL;
}

/* Whether `cloison learn` is to confine it. If it cannot, it is told why. */
static bool is_for_learning(const struct compartment *compartment, const struct object *object)
{
    const char *why = hidden_hazard(object, true)
                          ? "some of its bytes would change its rights if it jumped to them"
                          : why_unconfinable(object);
    if (why)
        violation_note(DENIED_OUTRIGHT, compartment->name, "", why, "");
    return !why && word_stack_index(compartment->word) != STACK_NATIVE;
}

/* `cloison learn` goes on if confinement was its own idea, and then writes a policy without. */
static void refuse_keys(const struct object *object, const char *subject, const char *why)
{
    if (!session->learns_confinement)
        refuse("%s: %s%s%s", object->facts.path, subject ?: "cannot be protected:", " ", why);
    violation_note(NOTED_NO_KEYS, object->name, "", why, subject ? "it " : "");
}

void keys_take_compartment(struct compartment *compartment, const struct object *object,
                           const struct policy_membership *member, bool is_new)
{
    if (!keys_are_on)
        return;
    bool is_confined = member->is_confined, is_private = member->is_private;
    if (!is_new) {
        if (is_confined > compartment->is_confined || is_private > compartment->is_private ||
            member->is_caged > compartment->is_caged)
            refuse("%s: cannot be protected as a part of %s, which is not", object->facts.path,
                   compartment->name);
        return;
    }
    if (word_stack_index(compartment->word) == STACK_NATIVE)
        refuse_keys(object, compartment->name,
                    "needs the thread's own stack, which protection keys cannot guard");
    compartment->serves = !is_confined && !is_private && member->is_language_runtime;
    bool is_tried = session->learns_confinement && !member->is_deputy && !compartment->serves;
    compartment->is_confined = is_tried ? is_for_learning(compartment, object) : is_confined;
    compartment->is_caged = member->is_caged && compartment->is_confined;
    compartment->is_private = is_private;
    compartment->borrows_rights = !compartment->serves && !compartment->is_confined &&
                                  !is_private && !member->is_deputy && !is_tried;
    regions_add_compartment(compartment);
}

static void refuse_unguardable(const struct object *object, const struct compartment *compartment)
{
    if (object->plan.flags & PLAN_HAS_UNKEYED_DATA)
        refuse_keys(object, NULL, "it has data that is executable, or too large");
    if (compartment->is_confined && why_unconfinable(object))
        refuse("%s: cannot be protected: %s", object->facts.path, why_unconfinable(object));
    const struct plan_hazard *hazard = hidden_hazard(object, compartment->is_confined);
    if (!hazard)
        return;
    char why[160];
    text_format(why, sizeof why, "the bytes at 0x%lx%s would change %s",
                hazard->place + (hazard->is_in_gates ? 0 : object->plan.link_base),
                hazard->is_in_gates ? " of its gates" : "",
                compartment->is_confined ? "its rights if it jumped to them"
                                         : "the rights of any code that jumped to them");
    refuse_keys(object, compartment->is_confined ? "cannot be confined:" : NULL, why);
}

/*
 * A confined compartment's own write to a stream costs two signals, and a call of the C library
 * none. It makes that call each time if it takes the stream's position for its limit.
 */
static bool should_call_for_stream(const struct object *object, const struct plan_hazard *hazard)
{
    const char *name = hazard->kind == HAZARD_PUTS ? "__overflow" : "__uflow";
    const struct compartment *user =
        hazard->is_in_gates ? object_compartment(object, 0)
                            : object_compartment_at(object, object->base + hazard->place);
    struct policy_target target = {.names = &name,
                                   .name_count = 1,
                                   .compartment = compartment_name(libc_compartment()),
                                   .object =
                                       &(struct policy_object){.soname = "libc.so.6", .path = ""},
                                   .is_function = true};
    return user && user->is_confined &&
           (user->is_learned ||
            party_decide(party_of_compartment(user, object->base), &target, NULL).verdict !=
                POLICY_DENIED);
}

/* Makes each instruction that would change rights raise a signal, which faults.c judges. */
static void defuse_hazards(const struct object *object)
{
    object_each_row (hazard, object, PLAN_HAZARDS, struct plan_hazard) {
        bool is_streams = hazard->kind >= HAZARD_PUTS;
        if (is_streams ? !should_call_for_stream(object, hazard)
                       : hazard->kind == HAZARD_HIDDEN || hazard->kind == HAZARD_WAS_IN_CONSTANT)
            continue;
        uintptr_t opcode = object_hazard_address(object, hazard) + hazard->opcode_offset;
        uintptr_t page = align_down(opcode, PAGE_BYTES);
        if (hazard->kind == HAZARD_IN_DATA) {
            memory_set_key(page, page + PAGE_BYTES, PROT_READ, 0);
            continue;
        }
        overlay_open_code(object, page, PAGE_BYTES);
        *(uint8_t *)opcode = is_streams ? *(uint8_t *)opcode - sizeof(char *) : OP_INVALID;
        overlay_close_code(object, page, PAGE_BYTES, PROT_READ | PROT_EXEC);
    }
}

static bool is_installed(const struct object *object)
{
    const char *path = object->facts.real_path;
    return path && (text_after(path, "/usr/lib") || text_after(path, "/lib"));
}

/* Otherwise a confined library could write out a file, and load it to do what it may not. */
static void check_loader(const struct object *object)
{
    const struct compartment *opener = thread_self()->opener;
    const struct compartment *client = opener ? opener : role_holder(context_current()->role);
    const struct compartment *loaded = object_compartment(object, 0);
    /* The C library loads modules of its own accord, for users' names and the like. */
    bool is_runtimes = is_installed(object) && (loaded->serves || !(opener || keys_is_in_dlopen()));
    if (client->is_confined && !is_runtimes)
        violation_note(NOTED_LOADING, client->name, loaded->name, "", "");
    if (client->is_confined && !loaded->is_confined && !is_runtimes)
        violation_forbid("loading %s, which is not confined, from %s", object->name, client->name);
}

void keys_take_object(struct object *object)
{
    if (!keys_are_on)
        return;
    check_loader(object);
    for (uint32_t i = 0; i < object_count(object, PLAN_PARTS); i++)
        refuse_unguardable(object, object_compartment(object, i));
    if (object->is_program)
        copies_move(object);
    defuse_hazards(object);
    object_each_row (data, object, PLAN_DATA, struct plan_range) {
        uint32_t region =
            object == object_loader() ? REGION_LOADER
            : data->part == PLAN_NOWHERE
                ? REGION_COMMON
                : region_of(object_compartment(object, data->part), POLICY_REGION_DATA);
        region_take(region, object->base + data->address, data->size, PROT_READ | PROT_WRITE);
    }
    lending_take_object(object);
    caged_take_object(object);
}

/* The first thread's TLS lies among the link maps, and its pages must stay common. */
void keys_take_link_maps(void)
{
    uintptr_t tls_end = align_up(arch_thread_pointer() + THREAD_CONTROL_BYTES, PAGE_BYTES);
    uintptr_t tls_start = align_down(arch_thread_pointer() - 1, PAGE_BYTES);
    for (const struct object *object = objects_first(); keys_are_on && object;
         object = object->next) {
        uintptr_t start = (uintptr_t)object->map, end = start + LINK_MAP_BYTES;
        start = start >= tls_start && start < tls_end ? tls_end : start;
        if (start < end)
            region_take(REGION_LOADER, start, end - start, PROT_READ | PROT_WRITE);
    }
}
