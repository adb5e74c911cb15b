#include "policy/membership.h"

#include "base/numbers.h"
#include "policy/glob.h"
#include "policy/shares.h"

static bool limits(const struct policy_set *set, enum policy_rule_kind kind,
                   struct policy_name name)
{
    return policy_limit(set->user, kind, name) || policy_limit(set->embedded, kind, name);
}

/* What is said of a split library as a whole holds for its parts. */
static bool protects(const struct policy_set *set, const struct policy_object *object,
                     struct policy_name part, enum policy_property property)
{
    struct policy_claim whole = policy_claim_object(set->user, POLICY_LIBRARIES, object);
    return policy_declares(set->user, part, property) ||
           policy_declares(set->embedded, part, property) ||
           (set->user && whole.pattern &&
            policy_has(&policy_compartments(set->user)[whole.pattern->owner], property));
}

/*
 * Like libc, these libraries would be a way around the policy if they had rights of their own. The
 * allocators are Cloison's stand-ins whenever there are rights.
 */
static bool is_language_runtime(const char *soname)
{
    static const char *const globs[] = {"libgcc_s.so.1",
                                        "libstdc++.so.*",
                                        "libc++.so.*",
                                        "libc++abi.so.*",
                                        "libcloison.so.1",
                                        "libjemalloc.so.2",
                                        "libtcmalloc_minimal.so.4",
                                        "libmimalloc.so.2"};
    bool is_one = false;
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        is_one |= soname && policy_glob_match(globs[i], soname);
    return is_one;
}

struct policy_membership policy_membership(const struct policy_set *set,
                                           const struct policy_object *object,
                                           struct policy_name part)
{
    struct policy_assignment assigned =
        part.full ? policy_assign_part(set, part.full) : policy_assign(set, object);
    struct policy_name name = {assigned.name, part.local};
    if (!part.local && !assigned.table)
        name.local = policy_resolved_name(object);
    bool is_runtime = !assigned.table && is_language_runtime(object->soname);
    bool is_unlisted = set->user && set->user->unlisted.line && !assigned.table &&
                       !object->is_program && !is_runtime &&
                       !policy_declares(set->user, name, POLICY_PROPERTY_COUNT) &&
                       !policy_claim_object(set->user, POLICY_LIBRARIES, object).pattern;
    /* The rules of its embedded policy know the part of a split library by its own second name. */
    if (is_unlisted && !part.local)
        name.local = POLICY_UNLISTED;
    return (struct policy_membership){
        .assigned = assigned,
        .name = name,
        .is_restricted = limits(set, POLICY_ACL, name),
        .is_filtered = limits(set, POLICY_SYSCALL, name),
        .has_paths = limits(set, POLICY_PATH, name),
        .has_exports = limits(set, POLICY_EXPORT, name),
        .is_confined = protects(set, object, name, POLICY_CONFINED) || is_unlisted,
        .is_caged = protects(set, object, name, POLICY_CAGED),
        .is_private = protects(set, object, name, POLICY_PRIVATE),
        .lets_calls_fail = protects(set, object, name, POLICY_FAILS),
        .is_deputy = object->is_program || protects(set, object, name, POLICY_DEPUTY),
        .is_language_runtime = is_runtime,
        .has_boundary = protects(set, object, name, POLICY_BOUNDARY),
    };
}

const char *policy_why_not_caged(bool is_program, bool is_limited, bool has_relro)
{
    return is_program    ? "it is the program"
           : !is_limited ? "the policy must limit it with both \"acls\" and \"syscalls\""
           : !has_relro  ? "it could change the loader's tables, as it was linked without -z relro"
                         : NULL;
}
