#include "policy/slips.h"

#include <string.h>

#include "base/text.h"
#include "policy/glob.h"

#define NAME_BYTES 128
/* Shorter names are too often one letter from another library's. */
#define SHORTEST_MISTYPED_STEM 4

struct spelling {
    char text[NAME_BYTES]; /* The file name, in lower case. */
    char stem[NAME_BYTES]; /* Its letters, between "lib" and ".so": no version is left. */
};

static void spell(struct spelling *spelling, const char *name)
{
    text_format(spelling->text, NAME_BYTES - 1, "%s", text_file_name(name));
    for (char *at = spelling->text; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    char *end = spelling->stem;
    const char *at = text_after(spelling->text, "lib") ?: spelling->text;
    for (; *at && !text_after(at, ".so"); at++)
        if (*at >= 'a' && *at <= 'z')
            *end++ = *at;
    *end = '\0';
}

/* Tries each glob that is one slip of the finger from this one. */
static bool is_mistyped(const char *glob, const char *name, bool only_swaps)
{
    char mended[NAME_BYTES];
    for (int at = 0; glob[at]; at++) {
        for (int kind = 0; kind < (only_swaps ? 1 : 4); kind++) {
            const char swapped[] = {glob[at + 1], glob[at], '\0'};
            const char *const added[] = {swapped, "?", "?", ""};
            const int skipped[] = {glob[at + 1] ? 2 : 1, 0, 1, 1};
            text_format(mended, sizeof mended, "%.*s%s%s", at, glob, added[kind],
                        glob + at + skipped[kind]);
            if (policy_glob_match(mended, name))
                return true;
        }
    }
    return false;
}

static bool is_near(const char *glob, const char *name)
{
    struct spelling wanted, found;
    spell(&wanted, glob);
    spell(&found, name);
    size_t wanted_length = strlen(wanted.stem), found_length = strlen(found.stem);
    return wanted_length && (strcmp(wanted.stem, found.stem) == 0 ||
                             is_mistyped(wanted.text, found.text,
                                         wanted_length < SHORTEST_MISTYPED_STEM ||
                                             found_length < SHORTEST_MISTYPED_STEM));
}

/* Its own names, and then those of its object. Some may be NULL. */
#define NAME_COUNT (2 + POLICY_OBJECT_SPELLINGS)

static const char *name_of(const struct policy_candidate *candidate, size_t which)
{
    return which == 0   ? candidate->name.full
           : which == 1 ? candidate->name.local
                        : policy_object_spelling(candidate->object, which - 2);
}

/* The name that was probably meant, or NULL. `matches` is set, or becomes so, if it is no slip. */
static const char *meant_by(const char *glob, uint16_t *matches,
                            const struct policy_candidate *candidates, size_t count)
{
    for (size_t i = 0; !*matches && i < count * NAME_COUNT; i++) {
        const char *name = name_of(&candidates[i / NAME_COUNT], i % NAME_COUNT);
        if (name && (strcmp(glob, name) == 0 || policy_glob_match(glob, name)))
            *matches = true;
    }
    bool is_for_library =
        policy_glob_match("*.so*", glob) || text_after(text_file_name(glob), "lib");
    for (size_t i = 0; !*matches && i < count * NAME_COUNT; i++) {
        const struct policy_candidate *candidate = &candidates[i / NAME_COUNT];
        const char *name = name_of(candidate, i % NAME_COUNT);
        if (name && !candidate->is_protected &&
            !(is_for_library && candidate->object->is_program &&
              !text_after(text_file_name(name), "lib")) &&
            strcmp(candidate->name.full, POLICY_LIBC) != 0 && is_near(glob, name))
            return name;
    }
    return NULL;
}

static bool describe(char message[POLICY_SLIP_BYTES], const struct policy_table *table,
                     struct policy_place place, const char *glob, const char *meant)
{
    text_format(message, POLICY_SLIP_BYTES,
                "%s:%u:%u: \"%s\" matches nothing, and %s is not protected: did you mean that? If "
                "not, add \"optional\": true",
                policy_string(table, place.file), place.line, place.column, glob, meant);
    return true;
}

/* A group's name says nothing of its libraries, so its globs stand in. NULL if none is near. */
static const char *near_glob(const struct policy_table *table, const char *subject,
                             const char *name)
{
    bool is_group = false;
    const struct policy_pattern *each = policy_patterns(table), *end = each + table->patterns.count;
    for (; each < end; each++) {
        if ((each->list != POLICY_LIBRARIES && each->list != POLICY_DEPENDENTS) ||
            strcmp(policy_string(table, policy_compartments(table)[each->owner].name), subject) !=
                0)
            continue;
        is_group = true;
        if (each->list == POLICY_LIBRARIES && is_near(policy_string(table, each->glob), name))
            return policy_string(table, each->glob);
    }
    return !is_group && is_near(subject, name) ? subject : NULL;
}

/* A program is often named much like another that it starts, so it is never what was meant. */
static bool find_slip_in_subjects(struct policy_table *table,
                                  const struct policy_candidate *candidates, size_t count,
                                  char message[POLICY_SLIP_BYTES])
{
    struct policy_rule *rules = (struct policy_rule *)policy_rules(table);
    for (size_t i = 0; i < 2 * count * POLICY_RULE_KIND_COUNT; i++) {
        struct policy_search search =
            policy_search(table, POLICY_SUBJECTS, (uint32_t)(i / 2 / count),
                          name_of(&candidates[i / 2 % count], i % 2));
        for (const struct policy_pattern *subject; (subject = policy_next_match(&search));)
            rules[subject->owner].flags &= ~POLICY_MUST_MATCH;
    }
    for (const struct policy_rule *rule = rules; rule < rules + table->rules.count; rule++) {
        for (size_t i = 0; (rule->flags & POLICY_MUST_MATCH) && i < count; i++) {
            struct policy_name name = candidates[i].name;
            const char *glob = near_glob(
                table, policy_string(table, policy_patterns(table)[rule->subject].glob), name.full);
            if (glob && !candidates[i].object->is_program && !policy_limit(table, rule->kind, name))
                return describe(message, table, rule->place, glob, name.full);
        }
    }
    return false;
}

bool policy_find_slip(struct policy_table *table, const struct policy_candidate *candidates,
                      size_t count, char message[POLICY_SLIP_BYTES])
{
    struct policy_pattern *patterns =
        table ? (struct policy_pattern *)policy_patterns(table) : NULL;
    for (uint32_t i = 0; table && i < table->compartments.count; i++) {
        struct policy_compartment *declared =
            (struct policy_compartment *)policy_compartments(table) + i;
        if (!policy_must_match(declared))
            continue;
        const char *glob = NULL, *meant = NULL;
        struct policy_place place = declared->place;
        for (uint32_t k = 0; !meant && k < table->patterns.count; k++) {
            if (patterns[k].list != POLICY_LIBRARIES || patterns[k].owner != i)
                continue;
            place = patterns[k].place;
            glob = policy_string(table, patterns[k].glob);
            meant = meant_by(glob, &patterns[k].has_matched, candidates, count);
        }
        if (!glob)
            meant = meant_by(glob = policy_string(table, declared->name), &declared->has_matched,
                             candidates, count);
        if (meant)
            return describe(message, table, place, glob, meant);
    }
    return table && find_slip_in_subjects(table, candidates, count, message);
}
