#include "rtld/heap/allocators.h"

#include "launch/stand_ins.h"
#include "rtld/core/rights.h"

const char *allocators_choose(const char *name)
{
    /* The loader's lock guards it. */
    static char path[PATH_MAX];
    const char *stand_in = stand_in_for(name);
    return stand_in &&
                   text_format(path, sizeof path, "%s" STAND_INS_PATH "%s", session->home, stand_in)
               ? path
               : name;
}

bool allocators_is_stand_in(const struct object *object)
{
    const char *rest = text_after(object->facts.path, session->home);
    return rest && text_after(rest, STAND_INS_PATH);
}

/* The loader searches a namespace in this order, so a malloc that follows libc's is not used. */
static bool follows_libc(const struct object *object)
{
    const struct link_map *map = object->map;
    while (map && strcmp(text_file_name(map->l_name), "libc.so.6") != 0)
        map = map->l_prev;
    return map;
}

void allocators_check(const struct object *object)
{
    const char *wanted =
        session->heap != HEAP_OF_LIBC ? "--heap" : "the protection of each compartment's heap";
    const char *function = allocators_is_stand_in(object)
                               ? ""
                               : object_string(object, object->plan.allocator_function);
    if (*function && !(object->plan.flags & PLAN_HAS_ALLOCATOR))
        refuse("%s needs its allocator's %s, which %s cannot take over", object->name, function,
               wanted);
    /* `confined` alone promises nothing of the program's blocks: they are their allocator's. */
    if (session->heap == HEAP_OF_LIBC && !keys_guard_everyone)
        return;
    if (!follows_libc(object) && object != object_loader() &&
        (object->plan.flags & PLAN_HAS_MALLOC))
        function = "malloc";
    if (*function)
        refuse("%s brings its own allocator (%s), which %s cannot take over", object->name,
               function, wanted);
}
