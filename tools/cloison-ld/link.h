/*
 * A link with a policy runs lld three times on the user's own command line:
 *
 *   plain    with --trace, to learn which files and archive members take part;
 *   placed   with a script that puts each section in its compartment's pages, and with
 *            --emit-relocs, so that ACLs judge each reference as lld itself resolved it;
 *   final    with the same script and the table. Only this run touches the output.
 *
 * No input is copied or changed. The process is short-lived, so nothing is freed.
 */
#ifndef CLOISON_LD_LINK_H
#define CLOISON_LD_LINK_H

#include "formats/embed/format.h"
#include "policy/query.h"
#include "tools/cloison-ld/elf_file.h"
#include "tools/cloison-ld/options.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct compartment {
    const char *name;
    uint32_t index;     /* In the embedded table, or EMBED_SHARED. */
    const char *suffix; /* Of its output sections' names. */
    LIST(struct unit *) units[EMBED_RANGE_KINDS];
};

struct input {
    struct elf_file file;      /* Named as lld names it: PATH or ARCHIVE(MEMBER). */
    const char *archive;       /* NULL for a loose object. */
    const char *path;          /* For a member, its name in the archive. */
    struct compartment *owner; /* By `files`; NULL if unclaimed. */
    struct unit **units;       /* By section index; NULL for a section that is not in the output. */
    struct unit *commons;
};

/* For sections that stay where lld puts them, such as TLS and .init_array. */
#define UNIT_FIXED EMBED_RANGE_KINDS

/* What a linker script can select: the sections that have one name and one file name. */
struct unit {
    const struct input *input;
    const char *name;
    enum embed_range_kind kind;
    uint64_t size;
    size_t section_count, live_sections;
    bool is_code, is_mergeable;
    bool is_comdat;  /* All its sections are in groups. */
    bool has_copies; /* Files of different compartments each brought one. */
    bool has_twin;   /* It spans archive members that have the same name. */
    bool is_exported;
    struct compartment *owner; /* NULL until assigned. */
    const char *symbol;        /* The one that claimed it, if any. */
    const char *reason;
    struct unit *parent; /* Scratch space for inference. */
    struct compartment *user;
    bool is_pinned;
};

/* One unit's reference to another. */
struct use {
    struct unit *from, *to;
    const char *local_callee; /* The function, if both were compiled together. */
    bool is_local;            /* Through a symbol that other files cannot see. */
    bool ties;                /* They are parts of one function. */
};

struct definition {
    const struct input *input;
    const struct elf_symbol *symbol;
};

struct link {
    struct options options;
    const struct policy_table *policy;
    struct elf_file plain; /* The output of the first run. */
    bool is_probe;         /* By probe_is_likely. */

    LIST(struct input *) inputs;
    LIST(struct elf_file *) libraries;
    name_list dead_sections; /* As FILE:(SECTION). */

    LIST(struct unit *) units;
    LIST(struct use) uses;
    struct name_map definitions; /* Of global symbols: struct definition. */

    bool *has_matched;            /* For each of the policy's patterns. */
    struct compartment *declared; /* One for each in the policy. */
    struct compartment rest, shared;
    struct compartment *catch_all;           /* Or NULL. */
    LIST(struct compartment *) compartments; /* Those of the table, by index. */
};

/* probes.c. Whether a build system only tests the compiler. If certain, the policy is ignored. */
bool probe_is_certain(const char *output);
/* By the name of an input's source, which a real program may have, so the policy is embedded. */
bool probe_is_likely(const struct elf_file *input);

/* inputs.c. Reads the files that lld's trace lists. */
void inputs_read(struct link *link, char *trace);
/* Names a cause that lld's own messages would hide. */
void inputs_explain_failure(char *trace);

/* units.c. Builds the units and the definitions. */
void units_collect(struct link *link);
/* The unit that holds a symbol of `input`; NULL if none does, or another definition won. */
struct unit *unit_defining(const struct link *link, const struct input *input,
                           const struct elf_symbol *symbol);
/* FILE:(SECTION) */
const char *unit_describe(const struct unit *unit);

/* uses.c */
void uses_collect(struct link *link);

/* claims.c. Applies `files`, and then `symbols`. */
void claim_files(struct link *link);
void claim_units(struct link *link);
/* "compartment NAME" or "the default compartment" */
const char *compartment_describe(const struct compartment *compartment);

/* infer.c. Assigns units by what uses them. */
void infer_owners(struct link *link);

/* settle.c. Gives every unit an owner, and numbers the compartments. */
void settle_compartments(struct link *link);
/* The compartment that a file as a whole went to. */
const struct compartment *link_file_owner(const struct link *link, const struct input *input);

/* dependencies.c. Writes the user's --dependency-file from that of the plain run. */
void dependencies_write(const struct options *options);

#endif
