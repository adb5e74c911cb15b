/*
 * What a run has shown, and the objects that it loaded. The files beside this one each add what
 * the run did not show, as further lessons, or put a lesson in a form that will last.
 */
#ifndef DERIVE_RUN_H
#define DERIVE_RUN_H

#include <string.h>

#include "policy/notes.h"
#include "tools/cloison-helper/lesson.h"
#include "tools/lib/address_map.h"
#include "tools/lib/analysis/origins.h"

struct mention_row {
    uint32_t target, place;
    enum mention how;
};

struct import {
    const struct relocation *slot;
    const struct loaded *definer;
};

struct name_row {
    uint32_t hash, symbol; /* An index in the object's `named`. */
};

struct loaded {
    const char *name, *compartment;
    enum loaded_as role;
    bool lends_no_power; /* imports.c sets it. */
    struct elf_object elf;
    LIST(struct import) imports;
    LIST(struct name_row) names; /* Sorted. places.c fills it. */
    /* loaded_survey fills in the rest. */
    struct unwind_table unwind;
    struct listing *listings;          /* For each function of `unwind`, once it has been read. */
    bool *takes_function;              /* For each of those too. */
    LIST(struct mention_row) mentions; /* Sorted. */
    LIST(uint32_t) variable_starts;    /* Sorted. The addresses of data that the object takes. */
    struct address_map grows_string;   /* Of bool, by a function's address. texts.c fills it. */
};

struct export
{
    const struct symbol *symbol;
    struct loaded *object;
};

struct run {
    const struct policy_table *given;
    lesson_list seen, derived;
    LIST(struct loaded *) objects;
    bool has_all_objects;        /* If not, some callers of a library may be unknown. */
    LIST(struct export) exports; /* By name, and then in the order of loading. */
};

static inline bool is_heap_access(const struct lesson *lesson)
{
    return (lesson->kind == DENIED_READ || lesson->kind == DENIED_WRITE) &&
           strcmp(lesson->name, "heap") == 0 && *lesson->site;
}

static inline bool stores_pointer(const struct step *step)
{
    return step->kind == STEP_MOVE && step->stored_bytes >= sizeof(uint64_t) &&
           step->from.kind != OPERAND_NUMBER;
}

static inline bool is_rule_for(const struct policy_table *table, const struct policy_rule *rule,
                               struct policy_name name)
{
    const struct policy_pattern *subject = &policy_patterns(table)[rule->subject];
    return policy_pattern_matches(table, subject, name.full) ||
           (name.local && policy_pattern_matches(table, subject, name.local));
}

/* objects.c. An object whose file is gone, or is another build by now, is left out. */
void run_read_objects(struct run *run, const lesson_list *builds);
/* The definition that an import of this name binds to, or NULL. */
const struct export *run_export(const struct run *run, const char *name);
/* The first lesson of that kind, or NULL. A NULL subject stands for any. */
const struct lesson *run_find(const struct run *run, enum denial_kind kind, const char *subject);
/* The compartment's first object, or NULL if the run loaded none. */
struct loaded *run_first_object(const struct run *run, const char *compartment);
/* Whether the run has restricted and filtered the compartment, whatever the policy said. */
bool run_learns(const struct run *run, const char *compartment);
bool run_confines(const struct run *run, const char *compartment);

/* Whether any of the object's imports, of a variable too, binds to that compartment. */
bool loaded_imports_from(const struct run *run, const struct loaded *object,
                         const char *compartment);
void loaded_survey(struct loaded *object);
/* Whether a function starts there. */
bool loaded_is_function(const struct loaded *object, int64_t address);
/* Whether the address stays writable once the object is loaded. */
bool loaded_is_variable(const struct loaded *object, int64_t address);
/* The function that holds an address, or NULL. */
const struct listing *loaded_function(struct loaded *object, uint32_t address);
/* Whether that function seems to take the address of any. */
bool loaded_takes_function(const struct loaded *object, uint32_t address);
/* The step that holds a mention, and its function; NULL if it lies in none. */
const struct step *loaded_step(struct loaded *object, const struct mention_row *mention,
                               const struct listing **listing);
/* The mentions of an address, up to `*end`. */
const struct mention_row *loaded_mentions(const struct loaded *object, uint32_t address,
                                          const struct mention_row **end);

/* places.c. A function, a call site or a variable. */
struct place {
    struct loaded *object; /* NULL if there is no such place. */
    uint32_t address;
};
/* Reads OBJECT+0xADDRESS, NAME or NAME+0xOFFSET. A name is looked for in `owner` first. */
struct place place_named(const struct run *run, const char *owner, const char *text);
const char *place_address(struct place place);
/* These give a name only if the object itself, and not its debug file, has it. */
const char *place_function(struct place place);
const char *place_site(struct place place);
const char *place_variable(struct place place);
/* The variable that holds the address: by its symbol, or by the addresses that the code takes. */
struct extent place_extent(struct place place);
/* For people: any name that is known for what `text` names; else `text`. */
const char *place_label(const struct run *run, const char *owner, const char *text);

/*
 * powers.c. Whether this run or an earlier one has shown the compartment to use a socket, start a
 * program, write a file or need all memory.
 */
enum power {
    POWER_ANY,
    POWER_PAST_ARGUMENTS, /* Writing the files on the command line does not count. */
};
bool run_shows_power(const struct run *run, const char *compartment, enum power power);
/* Empty if there is no such call. */
const char *class_of_syscall(const char *name);

/* blocks.c. If the origin is a new block, the object that calls malloc for it, and so owns it. */
const struct loaded *allocator_of(const struct run *run, struct loaded *object,
                                  const struct listing *listing, struct origin origin);

/* uses.c. To keep a pointer, or to pass it to a callback, is no use of it. */
enum use {
    USE_NONE,
    USE_READS,
    USE_WRITES
} use_of_argument(const struct export *function, int argument);

/* texts.c. Calls `found` for each call in the function that gives a C++ string a longer block. */
void texts_find(struct loaded *object, const struct listing *listing, struct origin string,
                void (*found)(const struct step *call, void *argument), void *argument);

/* callbacks.c. */
void callbacks_grant(struct run *run, const char *subject, struct place callback);
/* Those that a client's calls of one import pass on the stack. */
void callbacks_grant_stacked(struct run *run, const char *subject, struct loaded *client,
                             const struct relocation *slot);
/* For a callback that the run has shown. */
void callbacks_grant_siblings(struct run *run, const char *subject, struct place callback);

/* In the order in which derive.c calls them. */
void derive_limits(struct run *run);
void derive_untried(struct run *run);
void derive_handings(struct run *run);
void derive_blocks(struct run *run);
void derive_locals(struct run *run);
void derive_sites(struct run *run);
void derive_borrowed(struct run *run);
void derive_imports(struct run *run);
void derive_paths(struct run *run);
/* limits.c. A guess that a cage writes a stack must not cost it its threads. */
void derive_cage_limits(struct run *run);
/* paths.c. A policy that lets a compartment open any file keeps that grant, like all others. */
bool run_has_free_paths(const struct run *run, const char *subject);
/* imports.c. Whether a glob is among those that it adds for the C library's own files. */
bool is_runtimes_path(const char *glob);
bool is_harmless_class(const char *name);

/* derive.c. Replaces the lessons of a run with those to grant. */
struct run *derive(const struct policy_table *given, lesson_list *lessons,
                   const lesson_list *builds);
/* summary.c. Says what the finished policy leaves to each compartment that it limits. */
void summarize(const struct run *run, const struct policy_table *learned);

#endif
