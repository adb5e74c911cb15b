/*
 * The table that cloison-ld embeds in what it links. It is the descriptor of an allocated note,
 * so it is found through PT_NOTE and outlives the section headers and the symbol table.
 *
 * The descriptor starts with struct embed_header, which locates the other parts. Integers are
 * little-endian, addresses are link-time virtual addresses, and a name is an offset into the
 * strings. Notes are aligned to 4 bytes only: copy the descriptor before reading it.
 */
#ifndef FORMATS_EMBED_FORMAT_H
#define FORMATS_EMBED_FORMAT_H

#include <stdint.h>

#define EMBED_NOTE_SECTION ".note.cloison"
#define EMBED_NOTE_OWNER "Cloison"
#define EMBED_NOTE_TYPE 0x6e383163U /* "c18n" */
#define EMBED_VERSION 1U
#define EMBED_PAGE_SIZE 4096U

/* Compartment 0 has the empty name and no ranges: it owns whatever no range covers. */
#define EMBED_DEFAULT 0U
/*
 * Not a compartment: inline functions, templates and constants of which several compartments
 * brought a copy. Such code gets no gate and runs in its caller's compartment, as the caller's own
 * copy would have; such data is open to all. Only ranges use this value.
 */
#define EMBED_SHARED 0xfffffffeU
/* The target of a reference that another object satisfies. */
#define EMBED_IMPORT 0xffffffffU

struct embed_span {
    uint32_t offset; /* from the start of the header; a multiple of 8 */
    uint32_t count;  /* of elements */
};

struct embed_header {
    uint32_t version;
    uint32_t policy;                /* the merged policy, as JSON text in the strings */
    struct embed_span compartments; /* struct embed_compartment */
    struct embed_span ranges;       /* struct embed_range */
    struct embed_span functions;    /* struct embed_function */
    struct embed_span references;   /* struct embed_reference */
    struct embed_span strings;      /* char; ends with a NUL */
    /* struct embed_unmatched. A header that the compartments follow at once has no such member. */
    struct embed_span unmatched;
};

struct embed_compartment {
    uint32_t name;
};

enum embed_range_kind {
    EMBED_CODE,
    EMBED_RODATA,
    EMBED_RELRO,
    EMBED_DATA,
    EMBED_BSS,
    EMBED_RANGE_KINDS
};

/* Whole pages. Ranges are sorted by address and do not overlap. */
struct embed_range {
    uint64_t address;
    uint64_t size;
    uint32_t compartment; /* an index, or EMBED_SHARED */
    uint32_t kind;        /* enum embed_range_kind */
};

enum embed_function_flag {
    /* Another compartment calls it or takes its address, so it needs a gate. */
    EMBED_ENTRY = 1,
    /* Its address is stored or computed somewhere, so any compartment may come to call it. */
    EMBED_ADDRESS_TAKEN = 2,
    /*
     * A caller in another compartment was compiled together with it, and so may keep values in
     * scratch registers across the call (-fipa-ra) or use a private calling convention.
     */
    EMBED_SAME_OBJECT = 4,
    EMBED_FUNCTION_FLAGS = 7
};

/*
 * One name of a function. Rows are sorted by address; neighbours with one address are aliases and
 * have the same flags. A grant on any of the names is a grant on the function.
 */
struct embed_function {
    uint64_t address;
    uint32_t size; /* 0 if unknown */
    uint32_t name;
    uint32_t compartment;
    uint32_t flags; /* enum embed_function_flag */
};

enum embed_reference_kind {
    EMBED_TO_FUNCTION,
    EMBED_TO_DATA,
    EMBED_REFERENCE_KINDS
};

/* One compartment's use of a symbol outside itself, listed once. */
struct embed_reference {
    uint32_t from;
    uint32_t to;     /* an index, or EMBED_IMPORT */
    uint32_t symbol; /* without a version; empty for data that has no name */
    uint32_t kind;   /* enum embed_reference_kind */
};

/* A pattern that matched nothing in this link, though others of its compartment did. */
struct embed_unmatched {
    uint32_t compartment;
    uint32_t glob;
    uint32_t is_symbols; /* or else it is one of `files` */
};

#endif
