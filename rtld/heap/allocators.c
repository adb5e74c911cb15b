#include "rtld/heap/allocators.h"

#include "formats/session.h"
#include "rtld/core/rights.h"

static const struct {
    const char *prefix, *stand_in;
} libraries[] = {
    {"libjemalloc.so", "libjemalloc.so.2"},
    {"libtcmalloc.so", "libtcmalloc_minimal.so.4"},
    {"libtcmalloc_minimal.so", "libtcmalloc_minimal.so.4"},
    {"libmimalloc.so", "libmimalloc.so.2"},
};

const char *allocators_choose(const char *name)
{
    /* The loader's lock guards it. */
    static char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_after(text_file_name(name), libraries[i].prefix) &&
            text_format(path, sizeof path, "%s" STAND_INS_PATH "%s", session->home,
                        libraries[i].stand_in))
            return path;
    return name;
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
    const char *function = object_string(object, object->plan.allocator_function);
    bool has_malloc =
        !follows_libc(object) && object != object_loader() && object_exports(object, "malloc");
    if (has_malloc ||
        (*function && object_exports(object, function) && !allocators_is_stand_in(object)))
        refuse("%s brings its own allocator (%s), which %s cannot take over", object->name,
               has_malloc ? "malloc" : function, wanted);
    if (*function && !allocators_is_stand_in(object))
        refuse("%s needs its allocator's %s, which %s cannot take over", object->name, function,
               wanted);
}
