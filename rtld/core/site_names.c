#include "rtld/core/site_names.h"

#include "rtld/core/object.h"

void site_spell(uintptr_t site, struct site_names *names)
{
    for (size_t i = 0; i < POLICY_SITE_SPELLINGS; i++)
        *names->text[i] = '\0';
    const struct object *object = object_at(site);
    if (!object)
        return;
    object_spell(object, site, names->text[2], SITE_NAME_BYTES);
    /* A name that is cut short could be another site's too. */
    const struct plan_symbol *function = object_symbol_at(object, PLAN_SYMBOLS, site - 1);
    const char *name = function ? object_string(object, function->name) : "";
    if (function && text_format(names->text[0], SITE_NAME_BYTES, "%s+0x%lx", name,
                                site - object->base - function->address))
        text_format(names->text[1], SITE_NAME_BYTES, "%s", name);
    else
        *names->text[0] = '\0';
}

void site_spell_start(uintptr_t address, char name[SITE_NAME_BYTES])
{
    struct site_names names;
    site_spell(address + 1, &names);
    const struct object *object = object_at(address);
    /* Many objects have a variable of one name, and `cloison learn` is to find the right one. */
    if (*names.text[1] && !session->is_learning)
        text_format(name, SITE_NAME_BYTES, "%s", names.text[1]);
    else if (object)
        object_spell(object, address, name, SITE_NAME_BYTES);
    else
        *name = '\0';
}

const char *site_name(const struct site_names *names)
{
    return *names->text[0] ? names->text[0] : names->text[2];
}
