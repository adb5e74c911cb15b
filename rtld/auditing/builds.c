/* Tells `cloison learn` of the builds of the loaded objects, and gets past a stale policy. */
#include "launch/mailbox.h"
#include "policy/glob.h"
#include "rtld/auditing/auditing.h"

/* If `text` is NAME+0x..., where NAME is the object's own or one of its symbols, returns NAME. */
static const char *name_within(const struct object *object, const char *text)
{
    const char *plus = text_find(text, "+0x");
    const struct plan_symbol *symbols = object_table(object, PLAN_SYMBOLS, struct plan_symbol);
    for (uint32_t i = 0; *plus && i <= object_count(object, PLAN_SYMBOLS); i++) {
        const char *name = i ? object_string(object, symbols[i - 1].name) : object->name;
        if (text_after(text, name) == plus)
            return name;
    }
    return NULL;
}

/* `stale` is the policy's record of another build, or NULL. */
static bool add_note(const struct object *object, const struct policy_build *stale,
                     const char *name)
{
    const struct policy_table *table = session_policy(session);
    const char *fields[] = {stale ? policy_string(table, stale->object) : object->name,
                            stale ? policy_string(table, stale->id) : "",
                            object_string(object, object->plan.build), name};
    return mailbox_add_lesson(NOTED_BUILD, fields, COUNT_OF(fields));
}

void builds_note(const char *text)
{
    for (const struct object *object = objects_first(); mailbox && object; object = object->next) {
        const char *name = object->size ? name_within(object, text) : NULL;
        if (name)
            add_note(object, NULL, name);
    }
}

/* The loader's lock guards `literal`. */
static void drop_addresses(const struct object *object, const struct policy_build *stale)
{
    static char literal[LINE_BYTES];
    const struct policy_table *table = session_policy(session);
    for (uint32_t i = 0; i < table->patterns.count; i++) {
        struct policy_pattern *pattern = (struct policy_pattern *)policy_patterns(table) + i;
        const char *glob = policy_string(table, pattern->glob);
        for (char *end = literal;
             end < literal + sizeof literal - 1 && (*end = policy_glob_take_literal(&glob));)
            end++;
        const char *name = name_within(object, literal);
        if (name)
            pattern->glob = 0;
        if (!name || name == object->name || add_note(object, stale, name))
            continue;
        mailbox_send();
        mailbox_begin(session->is_learning ? LETTER_LESSON : LETTER_PASSED);
        add_note(object, stale, name);
    }
}

void builds_take(const struct object *object, const struct policy_build *stale, const char *message)
{
    bool is_reported = stale && !session->is_learning;
    mailbox_begin(is_reported ? LETTER_PASSED : LETTER_LESSON);
    if (is_reported)
        say("%s" PASSED_BY_AUDIT, message);
    add_note(object, stale, object->name);
    if (stale)
        drop_addresses(object, stale);
    mailbox_send();
}
