/*
 * A program as it would stand once loaded: its objects, their compartments, and the imports between
 * those. It is worked out from the files alone. The tool is short-lived, so nothing is ever freed.
 */
#ifndef INSPECT_MODEL_H
#define INSPECT_MODEL_H

#include "policy/decide.h"
#include "tools/cloison-inspect/slots.h"
#include "tools/lib/analysis/object.h"

enum origin {
    ORIGIN_OBJECT, /* Nothing claimed the object, so it is a compartment by itself. */
    ORIGIN_BUILT_IN,
    ORIGIN_POLICY,
    ORIGIN_LINK,
};

struct compartment {
    const char *name;
    unsigned earlier_namesakes; /* Objects of one name stay apart unless a policy groups them. */
    enum origin origin;
    const char *reason;              /* May be empty. */
    const char *native_stack_reason; /* May be NULL. */
    bool restricted, is_filtered, is_confined, is_caged, is_private;
    LIST(const char *) paths; /* Of the objects that it lies in. */
};

/* A whole object, or one of the pieces that cloison-ld cut it into. */
struct part {
    struct object *object;
    const char *own_name; /* Before any grouping. */
    struct policy_name name;
    struct compartment *compartment;
};

struct object {
    struct elf_object elf;
    struct policy_object facts;
    const struct policy_table *embedded_policy; /* May be NULL. */
    struct binding *bindings;                   /* One for each dynamic symbol. */
    LIST(struct part) parts;                    /* Indexed as the embedded table does. */
    slot_list slots;                            /* Only of a pure-capability object. */
};

struct import {
    const struct part *from, *to;
    const char *symbol;  /* Empty for data that has no name. */
    const char *version; /* May be NULL. */
    bool is_function;
    struct policy_decision decision;
};

/* The import's symbol, for people. */
static inline const char *symbol_label(const struct import *import)
{
    return *import->symbol ? import->symbol : "(unnamed data)";
}

/* Something to tell the user, other than a denied import. */
struct finding {
    const char *kind;
    const char *message;
    const char *pattern; /* May be NULL. */
};

/* A file of the same build that the program does not load. Only its table is read. */
struct other_output {
    const char *name;
    struct embed_view table;
};

struct model {
    const struct policy_table *policy;
    const char *program; /* The ELF file that would run; NULL if only policies are checked. */
    bool is_static, is_pure_capability;
    LIST(struct object *) objects; /* In the order in which symbols are looked up. */
    LIST(struct other_output) other_outputs;
    LIST(struct compartment *) compartments;
    LIST(struct import) imports; /* Sorted by caller, callee and symbol. */
    LIST(struct finding) errors, warnings, exposures;
};

/* The steps, in order. Those that meet a file they cannot use end the process with a message. */
void load_objects(struct model *model, const char *command);
/* From a file, or from all the files under a folder. */
void load_other_outputs(struct model *model, const char *path);
void form_compartments(struct model *model);
void resolve_imports(struct model *model);
void review_policies(struct model *model);
/* Parts of that. The first assumes that the run protects memory. */
void find_exposures(struct model *model, const struct policy_table *table);
void find_deputies(struct model *model);
void review_builds(struct model *model);
void review_cages(struct model *model);
void find_unmatched(struct model *model);

/* These write to standard output. */
void write_classes(void);
void write_check_text(const struct model *model);
void write_check_json(const struct model *model);
void write_graph_dot(const struct model *model);
void write_graph_json(const struct model *model);

/* By name, then in the order of loading. */
int compare_compartments(const void *left, const void *right);
size_t count_denied(const struct model *model);
/* Just past the imports that join the same two compartments as `first`. */
const struct import *end_of_edge(const struct model *model, const struct import *first);
/* "FILE:LINE:COLUMN", or a description for a table that is not in a file of its own. */
const char *describe_place(const struct model *model, const struct policy_table *table,
                           struct policy_place place);

#endif
