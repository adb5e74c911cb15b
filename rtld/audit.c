/* What the system's loader calls. It holds its own lock, apart from when it binds lazily. */
#include "rtld/audit.h"

#include <link.h>

#include "libc-hooks/unmatched.h"
#include "rtld/bindings.h"
#include "rtld/core/imports.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortcuts.h"
#include "rtld/core/sleepers.h"
#include "rtld/heap/allocators.h"
#include "rtld/heap/heap.h"
#include "rtld/keys/cage_threads.h"
#include "rtld/keys/caged.h"
#include "rtld/keys/own_copies.h"
#include "rtld/loading.h"
#include "rtld/start.h"

/* The first version in which bind-now objects are reported too. */
#define OLDEST_AUDIT_VERSION 2

/* libcloison is loaded, which promises that a PLT slot holds a trampoline. */
static bool slots_are_examined;

__attribute__((constructor)) static void on_load(int count, char **arguments, char **environment)
{
    (void)count;
    runtime_start(arguments, environment);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): <link.h> abbreviates them
EXPORTED unsigned la_version(unsigned version)
{
    if (version < OLDEST_AUDIT_VERSION)
        refuse(
            "this program's glibc is too old: its loader lacks version 2 of the audit interface, "
            "which came in 2.35 and is in the 2.34 of RHEL 9");
    return OLDEST_AUDIT_VERSION;
}

static void on_consistent(void)
{
    thread_self()->opener = NULL;
    runtime_finish_start();
    objects_release_closed();
    unmatched_check();
    for (struct object *object = objects_first(); object; object = object->next) {
        if (object->size && !object->imports_are_checked) {
            imports_check(object);
            object_shed_tables(object);
        }
        object->imports_are_checked = true;
    }
}

enum event {
    EVENT_SEARCH,
    EVENT_OPEN,
    EVENT_CLOSE,
    EVENT_ACTIVITY,
    EVENT_BINDING,
};

struct binding {
    uintptr_t importer;
    const char *name;
};

struct opening {
    const struct link_map *map;
    Lmid_t namespace;
    uintptr_t *cookie;
};

static void on_close(uintptr_t cookie)
{
    for (struct object *object = objects_first(); object; object = object->next)
        if (cookie == (uintptr_t)object) {
            object->is_closing = true;
            bindings_take(object);
        }
}

uintptr_t audit_serve(uintptr_t event, uintptr_t argument)
{
    const struct context *context = context_current();
    if (keys_are_on && role_is_guarded(context->role) && !compartment_of(context->current)->serves)
        arch_trap();
    if (event == EVENT_SEARCH)
        return (uintptr_t)allocators_choose((const char *)argument);
    if (event == EVENT_OPEN) {
        const struct opening *opening = (const struct opening *)argument;
        struct object *object = object_open(opening->map, opening->namespace);
        *opening->cookie = (uintptr_t)object;
        slots_are_examined |= object && object_known(object, KNOWN_GET_TRAMPOLINE_TARGET);
        return (uintptr_t)object;
    }
    if (event == EVENT_BINDING) {
        const struct binding *binding = (const struct binding *)argument;
        shortcuts_note_binding(binding->importer, binding->name);
        return 0;
    }
    if (event == EVENT_CLOSE) {
        on_close(argument);
        return 0;
    }
    thread_self()->is_loading = argument == LA_ACT_ADD;
    if (argument == LA_ACT_CONSISTENT)
        on_consistent();
    return 0;
}

static uintptr_t report(enum event event, uintptr_t argument)
{
    return keys_are_on ? arch_enter(event, argument, 0, ENTRY_AUDIT) : audit_serve(event, argument);
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned step)
{
    (void)cookie;
    bool may_replace = step == LA_SER_ORIG && heap_is_on();
    return (char *)(may_replace ? report(EVENT_SEARCH, (uintptr_t)name) : (uintptr_t)name);
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    struct opening opening = {map, namespace, cookie};
    return report(EVENT_OPEN, (uintptr_t)&opening) ? LA_FLG_BINDTO | LA_FLG_BINDFROM : 0;
}

/* Until la_objopen has set it, a cookie is the object's link map. */
EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    return (unsigned)report(EVENT_CLOSE, *cookie);
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    /* dlopen says so before it relocates, so what it loads waits for a dlsym. */
    bool ends_start = activity == LA_ACT_CONSISTENT && !objects_have_started();
    report(EVENT_ACTIVITY, activity);
    if (ends_start)
        caged_prepare_runtimes();
}

/* A PLT slot leads to the function itself, since the program may patch its entry. */
static uintptr_t slot_for(const struct object *definer, uintptr_t function)
{
    if (!slots_are_examined && !(definer->plan.flags & PLAN_HAS_TRAPS) &&
        !object_count(definer, PLAN_SLEEPERS_NAMES))
        return function;
    const struct plan_start *start = object_row(definer, PLAN_STARTS, struct plan_start, function);
    if (!start || definer->base + start->function != function)
        return function;
    /* An entry that traps has no room for a patch, so the signal can be spared. */
    if (start->first_byte == OP_INVALID)
        return object_stub_of(definer, function) + GATE_SAVE;
    return slots_are_examined || start->way_in_bytes ? object_way_in(definer, start) : function;
}

EXPORTED uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *importer_cookie,
                                uintptr_t *definer_cookie, unsigned *flags, const char *name)
{
    (void)index;
    const struct object *importer = (const struct object *)*importer_cookie;
    const struct object *definer = (const struct object *)*definer_cookie;
    bool is_lookup = *flags & LA_SYMB_DLSYM;
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    if (is_lookup && definer) {
        if (objects_have_started())
            caged_prepare_runtimes();
        sleepers_note_lookup(definer, symbol->st_value);
        return runtime_bind_early(definer, name, symbol->st_value);
    }
    if (importer && !is_lookup && definer != importer && shortcuts_watch_bindings(importer))
        report(EVENT_BINDING, (uintptr_t) & (struct binding){importer->base, name});
    if (keys_have_cages && importer && definer &&
        symbol->st_value == object_known(definer, KNOWN_TLS_GET_ADDR) &&
        (object_compartment(importer, 0)->is_caged ||
         object_compartment(importer, 0)->is_language_runtime))
        return (uintptr_t)cage_find_variable;
    if (!importer || !definer || object_compartment(importer, 0) == object_compartment(definer, 0))
        return symbol->st_value;
    uintptr_t own = own_copy_to_bind(importer, definer, name);
    return own ? own : slot_for(definer, symbol->st_value);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
