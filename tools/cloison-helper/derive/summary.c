/* The closing summary: what a takeover of each limited compartment could still do, worst first. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/sys.h"
#include "base/syscalls.h"
#include "base/text.h"
#include "policy/builtin.h"
#include "policy/files/functions.h"
#include "policy/query.h"
#include "policy/shares.h"
#include "tools/cloison-helper/derive/run.h"

#define MOST_NAMES_SHOWN 4
#define MOST_COMPARTMENTS_SHOWN 10

/* The least first. */
enum harm {
    HARM_NONE,
    HARM_CALLS,
    HARM_READS_PART,
    HARM_READS_FILES,
    HARM_CALLS_BACK,
    HARM_READS_REGION,
    HARM_WRITES_PART,
    HARM_WRITES_FILES,
    HARM_NETWORK,
    HARM_WRITES_REGION,
    HARM_ANY_FILE,
    HARM_STARTS_PROGRAMS,
    HARM_ALL_MEMORY,
};

struct finding {
    enum harm harm;
    const char *text, *advice;
};

/* In the order of their bits. */
static const struct region {
    enum policy_list list;
    const char *name, *whole, *part, *noun, *rest, *advice;
} regions[] = {
    {POLICY_FRAMES, "stack", "every local variable", "the frames of", "function",
     " and their callees", NULL},
    {POLICY_VARIABLES, "data", "every global variable", "the pages of", "variable",
     ", with whatever else lies there", NULL},
    {POLICY_SITES, "heap", "every block and mapping", "whatever is allocated at", "site", "",
     "allocate with cloison_shared_alloc"},
};

struct opening {
    word_list owners, labels, neighbours;
};

struct review {
    const struct run *run;
    const struct policy_table *table;
    struct policy_name subject;
    const char *name;
    LIST(struct finding) findings;                    /* The worst first. */
    struct opening openings[COUNT_OF(regions)][2][2]; /* By whether written, and whether whole. */
};

static void add_finding(struct review *review, enum harm harm, const char *text, const char *advice)
{
    list_add(&review->findings, {0});
    struct finding *at = &review->findings.items[review->findings.count - 1];
    for (; at > review->findings.items && at[-1].harm < harm; at--)
        *at = at[-1];
    *at = (struct finding){harm, text, advice};
}

static void add_once(word_list *words, const char *word)
{
    list_each (known, words)
        if (strcmp(*known, word) == 0)
            return;
    list_add(words, word);
}

static const char *some_of(const word_list *words, size_t most)
{
    const char *text = "";
    for (size_t i = 0; i < least(words->count, most); i++)
        text = policy_format("%s%s%s", text, i ? ", " : "", words->items[i]);
    return words->count > most ? policy_format("%s and %zu more", text, words->count - most) : text;
}

static const char *counted(const word_list *words, const char *noun)
{
    word_list distinct = {0};
    list_each (word, words)
        add_once(&distinct, *word);
    return policy_format("%zu %s%s (%s)", words->count, noun, words->count == 1 ? "" : "s",
                         some_of(&distinct, MOST_NAMES_SHOWN));
}

static word_list list_of(const struct review *review, uint32_t rule, enum policy_list list)
{
    word_list words = {0};
    for (uint32_t i = 0; i < review->table->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(review->table)[i];
        if (pattern->owner == rule && pattern->list == list && !pattern->is_derived)
            list_add(&words, policy_string(review->table, pattern->glob));
    }
    return words;
}

/* Keys cover pages, so a lent variable opens its neighbours. */
static void add_neighbours(const struct review *review, const char *owner,
                           const word_list *variables, word_list *others)
{
    list_each (text, variables) {
        struct place place = place_named(review->run, owner, *text);
        if (!place.object || place.address == NO_ADDRESS)
            continue;
        struct extent extent = place_extent(place);
        list_each (symbol, &place.object->elf.named) {
            bool is_listed = false;
            if (symbol->type != STT_OBJECT || symbol->copied || !symbol->size ||
                symbol->address >= align_up(extent.end, PAGE_BYTES) ||
                symbol->address + symbol->size <= align_down(extent.start, PAGE_BYTES))
                continue;
            list_each (listed, variables)
                is_listed |= strcmp(place_label(review->run, owner, *listed), symbol->name) == 0;
            if (!is_listed && !strchr(symbol->name, '@'))
                add_once(others, symbol->name);
        }
    }
}

static void gather_share(struct review *review, uint32_t index, const struct policy_rule *rule)
{
    word_list owners = list_of(review, index, POLICY_SHARE_OWNERS);
    const char *owner = some_of(&owners, 1);
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        if (!(rule->flags >> i & 1))
            continue;
        word_list names = list_of(review, index, regions[i].list);
        struct opening *opening =
            &review->openings[i][!!(rule->permissions & POLICY_WRITE)][!names.count];
        add_once(&opening->owners, owner);
        list_each (name, &names)
            list_add(&opening->labels, place_label(review->run, owner, *name));
        if (regions[i].list == POLICY_VARIABLES)
            add_neighbours(review, owner, &names, &opening->neighbours);
    }
}

static void review_opening(struct review *review, const struct region *region, bool writes,
                           const struct opening *opening)
{
    bool is_part = opening->labels.count;
    if (!opening->owners.count)
        return;
    const char *open = !is_part ? region->whole
                                : policy_format("%s %s%s%s%s", region->part,
                                                counted(&opening->labels, region->noun),
                                                region->rest, opening->neighbours.count ? ": " : "",
                                                some_of(&opening->neighbours, MOST_NAMES_SHOWN));
    add_finding(review,
                is_part ? (writes ? HARM_WRITES_PART : HARM_READS_PART)
                        : (writes ? HARM_WRITES_REGION : HARM_READS_REGION),
                policy_format("%s the %s of %s: %s", writes ? "write" : "read", region->name,
                              some_of(&opening->owners, MOST_NAMES_SHOWN), open),
                region->advice);
}

static void review_calls(struct review *review, uint32_t index)
{
    word_list callbacks = {0}, libraries = {0}, others = {0};
    word_list names = list_of(review, index, POLICY_TARGET_SYMBOLS);
    list_each (name, &names) {
        const struct export *export = run_export(review->run, *name);
        if (is_harmless_class(*name))
            continue;
        if (**name == '@' || (export && export->object->role == LOADED_RUNTIME))
            list_add(&others, *name);
        else if (export && export->object->role != LOADED_DEPUTY)
            add_once(&libraries, export->object->compartment);
        else
            list_add(&callbacks, place_label(review->run, "", *name));
    }
    if (callbacks.count)
        add_finding(review, HARM_CALLS_BACK,
                    policy_format(run_first_object(review->run, review->name)
                                      ? "call back, with the owner's rights, %s"
                                      : "call %s, which this run cannot tell from callbacks",
                                  counted(&callbacks, "function")),
                    NULL);
    if (others.count)
        add_finding(review, HARM_CALLS,
                    policy_format("call %s", some_of(&others, 2UL * MOST_NAMES_SHOWN)), NULL);
    if (libraries.count)
        add_finding(review, HARM_CALLS,
                    policy_format("call functions of %s", some_of(&libraries, MOST_NAMES_SHOWN)),
                    NULL);
    word_list wholes = list_of(review, index, POLICY_TARGET_COMPARTMENTS);
    if (wholes.count)
        add_finding(review, HARM_WRITES_REGION,
                    policy_format("call every function of %s", some_of(&wholes, MOST_NAMES_SHOWN)),
                    NULL);
}

static bool allows(const struct review *review, const char *syscall)
{
    return !policy_syscall_denial(review->table, review->subject, syscall, false);
}

static void review_syscalls(struct review *review)
{
    word_list network = {0};
    bool opens = false;
    for (size_t number = 0; number < known_syscall_count; number++) {
        const struct known_syscall *call = known_syscall(number);
        if (!call || !allows(review, call->name))
            continue;
        if (strcmp(call->class_name, "@network") == 0)
            list_add(&network, call->name);
        for (const char *letter = call->buffers; *letter; letter++)
            opens |= syscall_letter_is_path(*letter);
    }
    if (allows(review, "execve") || allows(review, "execveat"))
        add_finding(review, HARM_STARTS_PROGRAMS,
                    "start any program, with all of the user's rights", NULL);
    if (opens && !policy_limit(review->table, POLICY_PATH, review->subject))
        add_finding(review, HARM_ANY_FILE, "open any file that the user can", "list its \"paths\"");
    if (network.count)
        add_finding(review, HARM_NETWORK,
                    policy_format("use the network: %s", some_of(&network, MOST_NAMES_SHOWN)),
                    NULL);
}

static void review_paths(struct review *review, uint32_t index, bool writes)
{
    word_list all = list_of(review, index, POLICY_PATH_NAMES), paths = {0};
    list_each (path, &all)
        if (writes || !is_runtimes_path(*path))
            list_add(&paths, *path);
    if (paths.count)
        add_finding(review, writes ? HARM_WRITES_FILES : HARM_READS_FILES,
                    policy_format("open for %s %s", writes ? "writing" : "reading",
                                  some_of(&paths, MOST_NAMES_SHOWN)),
                    NULL);
}

static void review_rules(struct review *review)
{
    const struct policy_table *table = review->table;
    for (uint32_t i = 0; i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if ((rule->flags & POLICY_FOR_UNLISTED) || !is_rule_for(table, rule, review->subject))
            continue;
        if (rule->kind == POLICY_SHARE)
            gather_share(review, i, rule);
        else if (rule->kind == POLICY_ACL && (rule->permissions & POLICY_EXECUTE))
            review_calls(review, i);
        else if (rule->kind == POLICY_PATH)
            review_paths(review, i, rule->permissions & POLICY_WRITE);
    }
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        for (int each = 0; each < 4; each++)
            review_opening(review, &regions[i], each / 2, &review->openings[i][each / 2][each % 2]);
}

static void review_declaration(struct review *review)
{
    for (uint32_t i = 0; i < review->table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(review->table)[i];
        const char *reason = policy_string(review->table, declared->comment);
        if (strcmp(policy_string(review->table, declared->name), review->name) == 0 &&
            policy_has(declared, POLICY_DEPUTY) && !policy_has(declared, POLICY_CONFINED))
            add_finding(review, HARM_ALL_MEMORY,
                        policy_format("read and write all memory, and so get past every rule. %s",
                                      *reason ? reason : "It is not confined."),
                        NULL);
    }
}

/* By their worst findings, and then by the next. */
static int compare_reviews(const void *left, const void *right)
{
    const struct review *a = left, *b = right;
    for (size_t i = 0; i < a->findings.count || i < b->findings.count; i++) {
        int order = (int)(i < b->findings.count ? b->findings.items[i].harm : HARM_NONE) -
                    (int)(i < a->findings.count ? a->findings.items[i].harm : HARM_NONE);
        if (order)
            return order;
    }
    return strcmp(a->name, b->name);
}

/* Each piece of advice is given once. */
static void say_findings(const struct review *review, word_list *advised)
{
    list_each (finding, &review->findings) {
        size_t count = advised->count;
        if (finding->advice)
            add_once(advised, finding->advice);
        say("  %s may %s%s%s", review->name, finding->text,
            advised->count > count ? "; to narrow that, " : "",
            advised->count > count ? finding->advice : "");
    }
}

static void say_untried(const struct policy_table *learned)
{
    for (uint32_t owner = 0; owner < learned->compartments.count; owner++) {
        word_list names = {0};
        for (uint32_t i = 0; i < learned->patterns.count; i++) {
            const struct policy_pattern *pattern = &policy_patterns(learned)[i];
            if (pattern->is_untried && pattern->owner == owner)
                list_add(&names, policy_string(learned, pattern->glob));
        }
        if (names.count)
            say("  never called, and so part of %s until a run does call them: %s",
                policy_string(learned, policy_compartments(learned)[owner].name),
                some_of(&names, MOST_COMPARTMENTS_SHOWN));
    }
}

/* A log can add grants to a library that is confined only by "unlisted". */
static struct policy_name subject_of(const struct run *run, const struct policy_table *learned,
                                     const char *compartment)
{
    struct policy_name name = name_of(compartment);
    const struct loaded *object = run_first_object(run, compartment);
    if (object && object->role == LOADED_LIMITED && learned->unlisted.line && !name.local &&
        !policy_declares(learned, name, POLICY_PROPERTY_COUNT))
        name.local = POLICY_UNLISTED;
    return name;
}

void summarize(const struct run *run, const struct policy_table *learned)
{
    word_list names = {0}, unshown = {0}, harmless = {0}, advised = {0};
    list_each (object, &run->objects)
        if (policy_limit(learned, POLICY_ACL, subject_of(run, learned, (*object)->compartment)))
            add_once(&names, (*object)->compartment);
    for (uint32_t i = 0; i < learned->compartments.count; i++)
        if (policy_has(&policy_compartments(learned)[i], POLICY_CONFINED))
            add_once(&names, policy_string(learned, policy_compartments(learned)[i].name));
    LIST(struct review) reviews = {0};
    list_each (name, &names) {
        struct review review = {run, learned, subject_of(run, learned, *name), .name = *name};
        review_declaration(&review);
        review_rules(&review);
        review_syscalls(&review);
        list_add(&reviews, review);
    }
    if (!reviews.count)
        return;
    qsort(reviews.items, reviews.count, sizeof *reviews.items, compare_reviews);
    say("what a takeover of each library could still do beyond the harmless classes, worst first:");
    list_each (review, &reviews) {
        if (!review->findings.count)
            list_add(&harmless, review->name);
        else if (review - reviews.items < MOST_COMPARTMENTS_SHOWN ||
                 review->findings.items[0].harm >= HARM_NETWORK)
            say_findings(review, &advised);
        else
            list_add(&unshown, review->name);
    }
    if (unshown.count)
        say("  no worse than the last, and listed by `cloison check`: %s",
            some_of(&unshown, MOST_COMPARTMENTS_SHOWN));
    say_untried(learned);
    if (harmless.count)
        say("  nothing: %s", some_of(&harmless, MOST_COMPARTMENTS_SHOWN));
    word_list uncaged = {0};
    list_each (review, &reviews)
        if (!policy_declares(learned, subject_of(run, learned, review->name), POLICY_CAGED))
            list_add(&uncaged, review->name);
    if (uncaged.count)
        say("  anything, if an attacker runs code in it and misleads the C runtime: %s; to prevent "
            "that, add \"caged\": true",
            some_of(&uncaged, MOST_COMPARTMENTS_SHOWN));
}
