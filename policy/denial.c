#include "policy/denial.h"

#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"

#define SEEN_BITS 16
#define CHAIN_BYTES 1200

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

bool denial_say(const struct denial *denial, const char *ending)
{
    const char *use =
        denial->kind == DENIED_WRITE || denial->kind == DENIED_PATH_WRITE ? "writing" : "reading";
    if (denial->kind == DENIED_READ || denial->kind == DENIED_WRITE) {
        say("policy forbids %s the %s of %s from %s%s", use, denial->symbol, denial->owner,
            denial->subject, ending);
        say("  %s", denial->detail);
        return true;
    }
    if (denial->kind == DENIED_PATH_READ || denial->kind == DENIED_PATH_WRITE) {
        say("policy forbids %s the path %s from %s%s", use, denial->symbol, denial->subject,
            ending);
        return true;
    }
    if (denial->kind == DENIED_OUTRIGHT) {
        say("policy forbids %s%s%s%s", denial->symbol, *denial->subject ? " from " : "",
            denial->subject, ending);
        if (denial->detail)
            say("  %s", denial->detail);
        return false;
    }
    bool is_direct = denial->kind == DENIED_DIRECT_SYSCALL;
    const char *action = denial->kind == DENIED_FUNCTION   ? "executing"
                         : denial->kind == DENIED_VARIABLE ? "accessing"
                         : is_direct                       ? "the direct system call"
                                                           : "the system call";
    say("policy forbids %s %s from %s%s", action, denial_name(denial), denial->subject, ending);
    const char *direct = is_direct ? " and \"direct\": true" : "";
    const struct policy_place *place = denial->rule ? &denial->rule->place : NULL;
    const char *file = place ? policy_string(denial->table, place->file) : NULL;
    bool is_syscall = is_direct || denial->kind == DENIED_SYSCALL;
    if (is_syscall && place)
        say("  the rule in force is at %s:%u:%u; one with \"allow\": [\"%s\"]%s would let it pass",
            file, place->line, place->column, denial->symbol, direct);
    else if (is_syscall)
        say("  it is confined; a rule in \"syscalls\" with \"allow\": [\"%s\"]%s would let it pass",
            denial->symbol, direct);
    else if (place)
        say("  it belongs to %s; the rule in force is at %s:%u:%u", denial->owner, file,
            place->line, place->column);
    else
        say("  it belongs to %s, and needs an explicit grant", denial->owner);
    return false;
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
