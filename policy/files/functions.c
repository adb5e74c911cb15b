#include "policy/files/functions.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "policy/glob.h"

__asm__(".pushsection .rodata\n"
        "functions_text: .incbin \"policy/functions.txt\"\n"
        ".byte 0\n"
        ".popsection");
extern const char functions_text[] __attribute__((visibility("hidden")));

const char *const policy_class_names[] = {"@memory",  "@strings",   "@math",       "@threads",
                                          "@time",    "@streams",   "@exceptions", "@files",
                                          "@network", "@processes", "@loader",     NULL};

static unsigned trait_named(const char *word)
{
    static const char *const words[] = {
        "state",     "locale",  "for-caller", "throws",   "destructor", "handler",
        "in-action", "light",   "passing",    "once",     "calls-1",    "calls-2",
        "calls-3",   "calls-4", "calls-5",    "deferred", NULL};
    for (size_t i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return 1U << i;
    errx(EXIT_FAILURE, "policy/functions.txt: there is no trait called %s", word);
}

static void add_words(word_list *words, char *line)
{
    for (char *word; (word = strsep(&line, " "));)
        if (*word)
            list_add(words, word);
}

/* A search of one string is much faster than a match against each of thousands of names. */
static const char *spaced(const word_list *names)
{
    byte_list text = {0};
    list_each (name, names) {
        list_add(&text, ' ');
        bytes_add(&text, *name, strlen(*name));
    }
    bytes_add(&text, " ", 2);
    if (!strpbrk(text.items, "*?["))
        return text.items;
    free(text.items);
    return NULL;
}

/* The entries that start with "writes". Each has its letters for a class. */
static function_entry_list writers;

const function_entry_list *function_entries(void)
{
    static function_entry_list entries;
    static char *text;
    if (text)
        return &entries;
    word_list libraries = {0};
    function_entry_list *list = &entries;
    text = policy_format("%s", functions_text);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "in ", strlen("in ")) == 0) {
            libraries = (word_list){0};
            add_words(&libraries, line + strlen("in "));
        } else if (*line == ' ' && list->count) {
            add_words(&list->items[list->count - 1].names, line);
        } else if (text_after(line, "writes ")) {
            list = &writers;
            list_add(list, {.class_name = text_after(line, "writes ")});
        } else if (*line && *line != '#') {
            struct function_entry entry = {.class_name = policy_format("@%s", strsep(&line, " ")),
                                           .libraries = libraries};
            while (line)
                entry.traits |= trait_named(strsep(&line, " "));
            list = &entries;
            list_add(list, entry);
        }
    }
    list_each (entry, &entries)
        entry->spaced_names = spaced(&entry->names);
    list_each (entry, &writers)
        entry->spaced_names = spaced(&entry->names);
    return &entries;
}

/* Most globs differ from a name in the plain letters that they start with. */
static bool may_match(const char *glob, const char *name)
{
    for (; *glob == *name && *glob && *glob != '[' && *glob != '\\' && *glob != '*'; glob++)
        name++;
    return !*glob || *glob == '*' || *glob == '?' || *glob == '[' || *glob == '\\';
}

static bool matches_any(const word_list *globs, const char *name)
{
    list_each (glob, globs)
        if (may_match(*glob, name) && policy_glob_match(*glob, name))
            return true;
    return false;
}

static bool lists(const struct function_entry *entry, const char *name)
{
    if (!entry->spaced_names)
        return matches_any(&entry->names, name);
    size_t length = strlen(name);
    for (const char *at = entry->spaced_names; length && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool function_table_covers(const char *soname)
{
    list_each (entry, function_entries())
        if (matches_any(&entry->libraries, soname))
            return true;
    return false;
}

const struct function_entry *function_entry_of(const char *soname, const char *name)
{
    const word_list *libraries = NULL;
    bool is_covered = false;
    list_each (entry, function_entries()) {
        if (!libraries || libraries->items != entry->libraries.items)
            is_covered = matches_any(libraries = &entry->libraries, soname);
        if (is_covered && lists(entry, name))
            return entry;
    }
    return NULL;
}

unsigned function_traits(const char *soname, const char *name)
{
    const struct function_entry *entry = function_entry_of(soname, name);
    return entry ? entry->traits : 0;
}

const char *function_destinations(const char *name)
{
    function_entries();
    name = text_after(name, "__isoc99_") ?: text_after(name, "__isoc23_") ?: name;
    list_each (entry, &writers)
        if (lists(entry, name))
            return entry->class_name;
    return NULL;
}
