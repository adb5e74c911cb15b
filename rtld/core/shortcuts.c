#include "rtld/core/shortcuts.h"

#include "shortcut.h"

static bool are_forbidden;

static uint8_t *switches_of(const struct object *object)
{
    return (uint8_t *)object->gates - SHORTCUT_SWITCHES;
}

void shortcuts_close(const struct object *object)
{
    memset(switches_of(object), true, SHORTCUT_SWITCHES);
}

void shortcuts_forbid(void)
{
    for (const struct object *object = objects_first(); object && !are_forbidden;
         object = object->next)
        if (object->size)
            shortcuts_close(object);
    are_forbidden = true;
}

/* Among the causes of the general path is `trusted`, which runs code in another's compartment. */
void shortcuts_take_object(const struct object *object)
{
    if (!compartments_allow_quick_path() || (object->plan.flags & PLAN_MAY_WRITE_CODE))
        shortcuts_forbid();
    if (are_forbidden)
        shortcuts_close(object);
}

bool shortcuts_watch_bindings(const struct object *object)
{
    return (object->plan.flags & PLAN_WATCHES_BINDINGS) && !are_forbidden;
}

void shortcuts_note_binding(uintptr_t importer, const char *symbol)
{
    const struct object *object = object_at(importer);
    if (object)
        switches_of(object)[shortcut_switch_for(symbol)] = true;
}

void shortcuts_note_writable(const struct object *object, uintptr_t low, uintptr_t high)
{
    object_each_row (range, object, PLAN_ASSUMED, struct plan_range)
        if (low < object->base + range->address + range->size &&
            object->base + range->address < high)
            shortcuts_close(object);
}
