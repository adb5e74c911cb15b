/* Placement of what the policy leaves unassigned, by what uses it. */
#include "tools/cloison-ld/link.h"
#include "tools/cloison-ld/report.h"

static bool is_named(const struct link *link, const struct compartment *owner)
{
    return owner && owner != &link->shared;
}

static bool is_free(const struct unit *unit)
{
    return !unit->owner && unit->kind != UNIT_FIXED;
}

static bool assign(struct unit *unit, struct compartment *owner, const char *reason)
{
    unit->owner = owner;
    unit->reason = reason;
    return true;
}

/* Moves `unit` to the other half of its function, and says whether anything changed. */
static bool follow(const struct link *link, struct unit *unit, const struct unit *other)
{
    if (unit->kind == UNIT_FIXED || other->kind == UNIT_FIXED || is_named(link, unit->owner))
        return false;
    if (is_named(link, other->owner) || (unit->owner && !other->owner))
        return assign(unit, other->owner, "shares a function");
    if (!unit->is_comdat || other->is_comdat)
        return false;
    unit->is_comdat = false;
    return true;
}

/* A jump into the middle of a function cannot go through a gate. */
static void keep_functions_whole(struct link *link)
{
    for (bool changed = true; changed;) {
        changed = false;
        list_each (use, &link->uses)
            if (use->ties && (follow(link, use->from, use->to) || follow(link, use->to, use->from)))
                changed = true;
    }
    list_each (use, &link->uses)
        if (use->ties && is_named(link, use->from->owner) && is_named(link, use->to->owner) &&
            use->from->owner != use->to->owner)
            fatal("%s in %s is directly accessed by %s in %s, which jumps into the middle of it; "
                  "compile with -ffunction-sections, or put both in one compartment",
                  unit_describe(use->to), compartment_describe(use->to->owner),
                  unit_describe(use->from), compartment_describe(use->from->owner));
}

static void forget_users(struct link *link)
{
    list_each (item, &link->units) {
        struct unit *unit = *item;
        unit->parent = unit;
        unit->user = NULL;
        unit->is_pinned = unit->is_exported;
    }
}

/* Pins the unit unless all its users so far are one named compartment. */
static void note_user(const struct link *link, struct unit *unit, struct compartment *user)
{
    unit->is_pinned |= !is_named(link, user) || (unit->user && unit->user != user);
    if (user)
        unit->user = user;
}

static void adopt_local_data(struct link *link)
{
    for (bool changed = true; changed;) {
        changed = false;
        forget_users(link);
        list_each (use, &link->uses)
            note_user(link, use->to, use->is_local ? use->from->owner : NULL);
        list_each (item, &link->units) {
            struct unit *unit = *item;
            if (is_free(unit) && !unit->is_code && !unit->is_pinned && unit->user)
                changed = assign(unit, unit->user, "its only user");
        }
    }
}

static struct unit *root_of(struct unit *unit)
{
    while (unit->parent != unit)
        unit = unit->parent = unit->parent->parent;
    return unit;
}

/* Literals would join everything in a file together, and are dealt with last. */
static bool can_cluster(const struct unit *unit)
{
    return is_free(unit) && !unit->is_mergeable;
}

/* Unassigned units that refer to one another join the only compartment that they touch. */
static void adopt_clusters(struct link *link)
{
    forget_users(link);
    list_each (use, &link->uses) {
        if (!can_cluster(use->from) || !can_cluster(use->to))
            continue;
        struct unit *root = root_of(use->from), *other = root_of(use->to);
        other->parent = root;
        root->is_pinned |= other->is_pinned;
    }
    list_each (use, &link->uses) {
        if (can_cluster(use->to) && !can_cluster(use->from))
            note_user(link, root_of(use->to), use->from->owner);
        if (can_cluster(use->from) && is_named(link, use->to->owner) && !use->to->is_mergeable)
            note_user(link, root_of(use->from), use->to->owner);
    }
    list_each (unit, &link->units) {
        const struct unit *root = root_of(*unit);
        if (can_cluster(*unit) && root->user && !root->is_pinned)
            assign(*unit, root->user, "inference");
    }
}

/* Inline code is shared: had each compartment been a library, each would have had its own copy. */
static void share_inline_code(struct link *link)
{
    for (bool changed = true; changed;) {
        changed = false;
        list_each (use, &link->uses)
            if (use->from->owner && is_free(use->to) && use->to->is_comdat &&
                (use->from->input == use->to->input || use->ties))
                changed = assign(use->to, &link->shared, "inline");
    }
}

static void place_literals(struct link *link)
{
    forget_users(link);
    list_each (use, &link->uses)
        note_user(link, use->to, use->from->owner);
    list_each (item, &link->units) {
        struct unit *unit = *item;
        if (is_free(unit) && unit->is_mergeable && !unit->is_exported && unit->user)
            assign(unit, unit->is_pinned ? &link->shared : unit->user, "literals");
    }
}

void infer_owners(struct link *link)
{
    keep_functions_whole(link);
    adopt_local_data(link);
    if (!link->options.no_inference)
        adopt_clusters(link);
    share_inline_code(link);
    place_literals(link);
}
