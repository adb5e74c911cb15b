/*
 * A block matches each call on its way through wrappers, and the run names the outermost. This
 * chooses one further in where that would not hold on other input.
 */
#include <stdlib.h>

#include "tools/cloison-helper/derive/run.h"
#include "tools/lib/analysis/wrappers.h"

/*
 * A library that has used the blocks of this many callers of one wrapper works on its owner's
 * structures at large. No list of those callers would hold on other input.
 */
#define MANY_CALLERS 12
#define LONGEST_ROUTE 8

/* From the site of an access to the allocator. A wrapper with two calls in it makes two routes. */
struct route {
    struct lesson access;
    const char *handled; /* The call in a wrapper that returns a handle; else the access's site. */
    const char *innermost;
};
typedef LIST(struct route) route_list;

static const struct listing *function_with(struct place site)
{
    return site.object ? loaded_function(site.object, site.address - 1) : NULL;
}

static const char *all_sites_of(const struct loaded *object)
{
    return policy_format("%s+*", glob_for(object->name)->valuestring);
}

static bool gets_handle(struct place site)
{
    const struct listing *listing = function_with(site);
    const struct step *call = listing ? list_at_or_before(&listing->steps, site.address - 1) : NULL;
    return call && wrappers_kind_of(listing, call) == WRAPPER_WITH_HANDLE;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than LONGEST_ROUTE
static void add_routes(const struct run *run, route_list *routes, struct route route, int length)
{
    size_t count = routes->count;
    list_each (note, &run->seen) {
        if (note->kind != NOTED_WRAPPER || length == LONGEST_ROUTE || !*note->site ||
            strcmp(note->name, route.innermost) != 0 || strcmp(note->name, note->site) == 0 ||
            strcmp(note->owner, route.access.owner) != 0)
            continue;
        bool is_handled = gets_handle(place_named(run, note->owner, note->site));
        add_routes(
            run, routes,
            (struct route){route.access, is_handled ? note->site : route.handled, note->site},
            length + 1);
    }
    if (routes->count == count)
        list_add(routes, route);
}

/* Counts the callers of the innermost wrapper, or of the one that returns a handle. */
static bool has_many_callers(const route_list *routes, const struct route *route, bool is_innermost)
{
    const char *callers[MANY_CALLERS];
    size_t count = 0;
    list_each (other, routes) {
        if (count == MANY_CALLERS || other->access.kind != route->access.kind ||
            strcmp(other->access.subject, route->access.subject) != 0 ||
            strcmp(other->innermost, route->innermost) != 0 ||
            (!is_innermost && strcmp(other->handled, route->handled) != 0))
            continue;
        callers[count] = is_innermost ? other->handled : other->access.site;
        size_t first = 0;
        while (strcmp(callers[first], callers[count]) != 0)
            first++;
        count += first == count;
    }
    return count == MANY_CALLERS;
}

/* A library that uses the handles themselves may be given any of them. */
static bool uses_handles(const struct run *run, const route_list *routes, const struct route *route)
{
    const char *owner = route->access.owner;
    const struct listing *wrapper = function_with(place_named(run, owner, route->handled));
    list_each (other, routes)
        if (strcmp(other->access.subject, route->access.subject) == 0 &&
            function_with(place_named(run, owner, other->access.site)) == wrapper)
            return true;
    return false;
}

/* The blocks that its functions make, if the subject imports those and so knows their use. */
static void grant_imported_makers(struct run *run, struct lesson lesson, struct loaded *library)
{
    list_each (client, &run->objects)
        list_each (import, &(*client)->imports) {
            if (import->definer != library || strcmp((*client)->compartment, lesson.subject) != 0)
                continue;
            const struct listing *maker = loaded_function(
                library, run_export(run, import->slot->symbol->name)->symbol->address);
            for (size_t i = 0; maker && i < maker->steps.count; i++) {
                const struct step *call = &maker->steps.items[i];
                if (call->kind != STEP_CALL || wrappers_kind_of(maker, call) != NO_WRAPPER ||
                    !allocator_of(run, library, maker,
                                  (struct origin){ORIGIN_RESULT, (int64_t)i, 0}))
                    continue;
                lesson.site = place_site((struct place){library, call->end});
                list_add(&run->derived, lesson);
            }
        }
}

/* Whether it takes the callers in other objects than the wrapper's to make them many. */
static bool serves_others(const struct run *run, const route_list *routes,
                          const struct route *route)
{
    const char *owner = route->access.owner;
    const struct loaded *library = place_named(run, owner, route->innermost).object;
    route_list own = {0};
    list_each (other, routes)
        if (place_named(run, owner, other->handled).object == library)
            list_add(&own, *other);
    bool does = library && !has_many_callers(&own, route, true);
    free(own.items);
    return does;
}

/* Writing takes in only the clients that the run has shown. */
static void grant_client(struct run *run, const struct route *route)
{
    struct lesson lesson = route->access;
    struct loaded *library = place_named(run, lesson.owner, route->innermost).object;
    const struct loaded *client = place_named(run, lesson.owner, route->handled).object;
    lesson.site = route->handled;
    if (client && client != library) {
        grant_imported_makers(run, lesson, library);
        lesson.site = all_sites_of(client);
        lesson.is_glob = true;
    }
    list_add(&run->seen, lesson);
}

/*
 * Behind a handle, memory to be filled is made for the purpose. But input comes from many makers,
 * of which a run shows few, so the blocks of them all may be read.
 */
static void grant_route(struct run *run, const route_list *routes, const struct route *route)
{
    struct lesson lesson = route->access;
    if (has_many_callers(routes, route, true)) {
        if (lesson.kind == DENIED_WRITE && serves_others(run, routes, route)) {
            grant_client(run, route);
            lesson.kind = DENIED_READ;
        }
        lesson.site = route->innermost;
    } else if (route->handled != lesson.site) {
        if (lesson.kind == DENIED_WRITE && !has_many_callers(routes, route, false) &&
            !uses_handles(run, routes, route)) {
            list_add(&run->seen, lesson);
            lesson.kind = DENIED_READ;
        }
        lesson.site = route->handled;
    }
    list_add(&run->seen, lesson);
}

/* A library may use whatever it has asked a wrapper for, from any of its calls. */
static bool is_own_call(const struct run *run, struct lesson *access)
{
    const struct loaded *caller = place_named(run, access->owner, access->site).object;
    if (!caller || strcmp(caller->compartment, access->subject) != 0)
        return false;
    access->site = all_sites_of(caller);
    access->is_glob = true;
    return true;
}

void derive_sites(struct run *run)
{
    route_list routes = {0};
    list_each (lesson, &run->seen) {
        if (!is_heap_access(lesson) || lesson->is_dropped || is_own_call(run, lesson))
            continue;
        add_routes(run, &routes, (struct route){*lesson, lesson->site, lesson->site}, 0);
        lesson->is_dropped = true;
    }
    list_each (route, &routes)
        grant_route(run, &routes, route);
    free(routes.items);
}
