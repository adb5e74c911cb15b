/* The table of the C and C++ runtimes' functions (policy/functions.txt). */
#ifndef POLICY_FILES_FUNCTIONS_H
#define POLICY_FILES_FUNCTIONS_H

#include <stdbool.h>

#include "policy/files/memory.h"

/* In the order of the words in functions.c. functions.txt says what each means. */
enum function_trait {
    FUNCTION_HAS_STATE = 1 << 0,
    FUNCTION_LOADS_LOCALE = 1 << 1,
    FUNCTION_ALLOCATES_FOR_CALLER = 1 << 2,
    FUNCTION_THROWS = 1 << 3,
    FUNCTION_TAKES_DESTRUCTOR = 1 << 4,
    FUNCTION_TAKES_HANDLER = 1 << 5,
    FUNCTION_CALLS_IN_ACTION = 1 << 6,
    FUNCTION_IS_LIGHT = 1 << 7,
    FUNCTION_PASSES = 1 << 8,
    FUNCTION_IS_ONCE = 1 << 9,
    FUNCTION_CALLS_FIRST = 1 << 10, /* Then four more arguments, and `deferred`. */
};

typedef LIST(const char *) word_list;

struct function_entry {
    const char *class_name; /* With its @. */
    unsigned traits;
    word_list libraries, names; /* Globs. */
    const char *spaced_names;   /* If none has a wildcard: all of them, each between spaces. */
};
typedef LIST(struct function_entry) function_entry_list;

const function_entry_list *function_entries(void);

bool function_table_covers(const char *soname);
/* The entry that decides for a library's function, or NULL. */
const struct function_entry *function_entry_of(const char *soname, const char *name);
/* The traits of a library's function; none if the table lacks it. */
unsigned function_traits(const char *soname, const char *name);
/* Through which arguments a function of libc's writes (policy/checked_calls.h), or NULL. */
const char *function_destinations(const char *name);

/* The classes that a policy may name, harmless ones first. NULL ends them. */
extern const char *const policy_class_names[];
#define HARMLESS_CLASS_COUNT 7

#endif
