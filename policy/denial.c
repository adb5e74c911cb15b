#include "policy/denial.h"

#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "policy/glob.h"
#include "policy/shares.h"

#define SEEN_BITS 16
#define CHAIN_BYTES 1200
#define QUOTED_BYTES 512

static uint64_t seen[1 << SEEN_BITS];

const char *denial_name(const struct denial *denial)
{
    return *denial->symbol || !denial->label ? denial->symbol : denial->label;
}

bool denial_is_new(const struct denial *denial)
{
    const char *parts[] = {denial_name(denial), denial->subject, denial->owner,
                           denial->site ? denial->site : ""};
    uint64_t hash =
        hash_bytes(HASH_START, &denial->kind, sizeof denial->kind) + (uintptr_t)denial->table;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_bytes(hash, parts[i], strlen(parts[i]) + 1);
    hash |= 1;
    for (size_t probe = 0; probe < COUNT_OF(seen); probe++) {
        uint64_t *slot = &seen[(hash_slot(hash, SEEN_BITS) + probe) % COUNT_OF(seen)];
        uint64_t found = __sync_val_compare_and_swap(slot, 0, hash);
        if (found == 0 || found == hash)
            return found == 0;
    }
    return true;
}

struct quoted {
    char text[QUOTED_BYTES];
};

/* As a glob within a string of JSON. */
static struct quoted quote(const char *name)
{
    struct quoted quoted;
    char *end = quoted.text;
    for (bool is_bracketed = policy_name_is_bracketed(name);
         *name && end + 2 * sizeof(struct policy_glob_piece) < quoted.text + QUOTED_BYTES;) {
        struct policy_glob_piece piece = policy_glob_quote(&name, is_bracketed);
        for (const char *at = piece.text; *at; *end++ = *at++)
            if (*at == '"' || *at == '\\')
                *end++ = '\\';
    }
    *end = '\0';
    return quoted;
}

static void say_share(const struct denial *denial, const char *ending)
{
    bool writes = denial->kind == DENIED_WRITE, has_site = denial->site && *denial->site;
    say("policy forbids %s the %s of %s from %s%s", writes ? "writing" : "reading", denial->symbol,
        denial->owner, denial->subject, ending);
    say("  %s", denial->detail);
    say("  this rule in \"shares\" would let it pass: {\"subject\": \"%s\", \"permissions\": "
        "\"%s\", \"owner\": \"%s\", \"regions\": [\"%s\"]%s%s%s%s%s}",
        quote(denial->subject).text, writes ? "rw" : "r", quote(denial->owner).text, denial->symbol,
        has_site ? ", \"" : "", has_site ? policy_narrowing_key(denial->symbol) : "",
        has_site ? "\": [\"" : "", quote(has_site ? denial->site : "").text, has_site ? "\"]" : "");
}

void denial_say(const struct denial *denial, const char *ending)
{
    if (denial->kind == DENIED_READ || denial->kind == DENIED_WRITE) {
        say_share(denial, ending);
        return;
    }
    if (denial->kind == DENIED_PATH_READ || denial->kind == DENIED_PATH_WRITE) {
        bool writes = denial->kind == DENIED_PATH_WRITE;
        say("policy forbids %s the path %s from %s%s", writes ? "writing" : "reading",
            denial->symbol, denial->subject, ending);
        say("  this rule in \"paths\" would let it pass: {\"subject\": \"%s\", \"permissions\": "
            "\"%s\", \"allow\": [\"%s\"]}",
            quote(denial->subject).text, writes ? "rw" : "r", quote(denial->symbol).text);
        return;
    }
    if (denial->kind == DENIED_OUTRIGHT) {
        say("policy forbids %s%s%s%s", denial->symbol, *denial->subject ? " from " : "",
            denial->subject, ending);
        if (denial->detail)
            say("  %s", denial->detail);
        return;
    }
    bool is_direct = denial->kind == DENIED_DIRECT_SYSCALL;
    const char *action = denial->kind == DENIED_FUNCTION   ? "executing"
                         : denial->kind == DENIED_VARIABLE ? "accessing"
                         : is_direct                       ? "the direct system call"
                                                           : "the system call";
    say("policy forbids %s %s from %s%s", action, denial_name(denial), denial->subject, ending);
    if (!denial->rule && (is_direct || denial->kind == DENIED_SYSCALL)) {
        say("  it is confined; a rule in \"syscalls\" with \"allow\": [\"%s\"]%s would let it pass",
            denial->symbol, is_direct ? " and \"direct\": true" : "");
        return;
    }
    if (!denial->rule) {
        say("  it belongs to %s, and needs an explicit grant", denial->owner);
        return;
    }
    struct policy_place place = denial->rule->place;
    const char *file = policy_string(denial->table, place.file);
    if (denial->rule->kind == POLICY_SYSCALL)
        say("  the rule in force is at %s:%u:%u; one with \"allow\": [\"%s\"]%s would let it pass",
            file, place.line, place.column, denial->symbol,
            is_direct ? " and \"direct\": true" : "");
    else
        say("  it belongs to %s; the rule in force is at %s:%u:%u", denial->owner, file, place.line,
            place.column);
}

void denial_say_chain(const char *const *names, size_t count, bool has_more)
{
    char chain[CHAIN_BYTES];
    text_format(chain, sizeof chain, "%s", has_more ? "... -> " : "");
    while (count--) {
        size_t used = strlen(chain);
        text_format(chain + used, sizeof chain - used, "%s%s", names[count], count ? " -> " : "");
    }
    say("  chain of calls: %s", chain);
}

void denial_refuse_rivals(const struct policy_table *table, struct policy_claim claim,
                          const char *what)
{
    if (!table || !claim.rival)
        return;
    const struct policy_compartment *declared = policy_compartments(table);
    struct policy_place place = claim.rival->place;
    refuse("%s:%u:%u: %s is assigned to compartment %s and %s", policy_string(table, place.file),
           place.line, place.column, what,
           policy_string(table, declared[claim.pattern->owner].name),
           policy_string(table, declared[claim.rival->owner].name));
}
