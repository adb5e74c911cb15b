/*
 * Some functions of a library are called only on other input, so the run gives no model for their
 * arguments. What the calling function has made itself for such a call, its locals and its new
 * blocks, is granted if the library's code goes on to use it. Nothing older is.
 */
#include <stdlib.h>
#include <string.h>

#include "tools/cloison-helper/derive/run.h"

/* A client with more has many jobs, of which this policy is for one. */
#define MOST_CALLERS 32

struct call {
    const struct listing *caller;
    const struct step *step;
};

struct client {
    struct run *run;
    const char *subject;
    struct loaded *object;
    size_t modelled; /* How many lessons were derived before these. */
    LIST(struct call) calls;
    bool *is_older; /* For each function, whether one that it calls may call the library. */
};

// NOLINTNEXTLINE(misc-no-recursion): it marks each function once
static void mark_callers(struct client *client, uint32_t function)
{
    struct loaded *object = client->object;
    for (const struct mention_row *end, *each = loaded_mentions(object, function, &end);
         each != end; each++) {
        const struct extent *caller = list_at_or_before(&object->unwind.functions, each->place);
        bool *is_older = caller ? &client->is_older[caller - object->unwind.functions.items] : NULL;
        if (each->how == MENTION_CALL && caller && caller->start != function && !*is_older) {
            *is_older = true;
            mark_callers(client, caller->start);
        }
    }
}

/* The start-up code passes main to the C library. */
static bool is_main(const struct loaded *object, uint32_t function)
{
    for (const struct mention_row *end, *each = loaded_mentions(object, function, &end);
         each != end; each++) {
        const struct extent *taker = list_at_or_before(&object->unwind.functions, each->place);
        if (taker && taker->start == object_entry(&object->elf))
            return true;
    }
    return false;
}

static bool passes_its_own(struct call call, struct loaded *object, const struct run *run)
{
    for (int i = 0; i < ARGUMENT_HOLDERS; i++) {
        origin_list origins = origins_of_argument(call.caller, call.step, i);
        list_each (origin, &origins)
            if (origin->kind == ORIGIN_FRAME || allocator_of(run, object, call.caller, *origin))
                return true;
    }
    return false;
}

static void gather_calls(struct client *client, const struct relocation *slot)
{
    loaded_survey(client->object);
    for (const struct mention_row *end,
         *each = loaded_mentions(client->object, slot->address, &end);
         each != end; each++) {
        struct call call;
        call.step = loaded_step(client->object, each, &call.caller);
        if (call.step && call.step->slot == slot)
            list_add(&client->calls, call);
    }
}

static bool has_few_callers(const struct client *client)
{
    const struct listing *callers[MOST_CALLERS + 1];
    size_t count = 0;
    list_each (call, &client->calls) {
        size_t first = 0;
        while (first < count && callers[first] != call->caller)
            first++;
        callers[first] = call->caller;
        count += first == count && passes_its_own(*call, client->object, client->run);
        if (count > MOST_CALLERS)
            return false;
    }
    return true;
}

static bool names(const struct client *client, const char *text, uint32_t address)
{
    struct place place = place_named(client->run, client->object->compartment, text);
    return place.object == client->object && place.address == address;
}

/* What this run or an earlier one has shown, or had a model for, keeps those permissions. */
static bool is_known(const struct client *client, const char *region, uint32_t address)
{
    const struct run *run = client->run;
    for (size_t i = 0; i < run->seen.count + client->modelled; i++) {
        const struct lesson *known =
            i < run->seen.count ? &run->seen.items[i] : &run->derived.items[i - run->seen.count];
        if (strcmp(known->name, region) == 0 && strcmp(known->subject, client->subject) == 0 &&
            names(client, known->site, address))
            return true;
    }
    const struct policy_table *given = run->given;
    for (const struct policy_pattern *each = policy_patterns(given);
         each < policy_patterns(given) + given->patterns.count; each++)
        if ((each->list == POLICY_FRAMES || each->list == POLICY_SITES) &&
            is_rule_for(given, &policy_rules(given)[each->owner], name_of(client->subject)) &&
            names(client, policy_string(given, each->glob), address))
            return true;
    return false;
}

static void grant(struct client *client, enum use use, const char *owner, const char *region,
                  uint32_t address)
{
    struct place place = {client->object, address};
    if (strcmp(owner, client->subject) != 0 && !is_known(client, region, address))
        list_add(&client->run->derived,
                 {use == USE_WRITES ? DENIED_WRITE : DENIED_READ, client->subject, owner, region,
                  .site = *region == 's' ? place_function(place) : place_address(place)});
}

static void grant_call(struct client *client, struct call call)
{
    struct loaded *object = client->object;
    uint32_t function = call.caller->extent.start;
    if (client->is_older[call.caller - object->listings] || is_main(object, function))
        return;
    for (int i = 0; i < ARGUMENT_HOLDERS; i++) {
        origin_list origins = origins_of_argument(call.caller, call.step, i);
        /* Where the program chooses among several, a run must show which. */
        if (origins.count != 1)
            continue;
        struct origin made = *origins.items;
        const struct loaded *allocator = allocator_of(client->run, object, call.caller, made);
        enum use use = allocator || made.kind == ORIGIN_FRAME
                           ? use_of_argument(run_export(client->run, step_import(call.step)), i)
                           : USE_NONE;
        if (use && allocator)
            grant(client, use, allocator->compartment, "heap",
                  call.caller->steps.items[made.value].end);
        else if (use)
            grant(client, use, object->compartment, "stack", function);
    }
}

static void derive_for(struct run *run, const char *subject, struct loaded *object, size_t modelled)
{
    struct client client = {run, subject, object, modelled, .is_older = NULL};
    list_each (import, &object->imports)
        if (strcmp(import->definer->compartment, subject) == 0)
            gather_calls(&client, import->slot);
    if (client.calls.count && has_few_callers(&client)) {
        client.is_older = allocate_zeroed(object->unwind.functions.count);
        list_each (call, &client.calls)
            mark_callers(&client, call->caller->extent.start);
        list_each (call, &client.calls)
            grant_call(&client, *call);
    }
    free(client.is_older);
    free(client.calls.items);
}

void derive_locals(struct run *run)
{
    size_t modelled = run->derived.count;
    list_each (library, &run->objects) {
        const char *name = (*library)->compartment;
        if (run_first_object(run, name) != *library || !run_confines(run, name) ||
            !(run_learns(run, name) || policy_limit(run->given, POLICY_ACL, name_of(name))))
            continue;
        list_each (client, &run->objects)
            if (((*client)->role == LOADED_DEPUTY || (*client)->role == LOADED_LIMITED) &&
                strcmp((*client)->compartment, name) != 0)
                derive_for(run, name, *client, modelled);
    }
}
