/*
 * Reads a pure-capability ELF file in place. Nothing in the file is trusted. Freestanding, and
 * independent of the machine that it runs on.
 */
#ifndef FORMATS_PURECAP_ELF_FILE_H
#define FORMATS_PURECAP_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "formats/dynamic.h"
#include "formats/purecap/elf_abi.h"

#define ELF_LARGEST_IMAGE (1UL << 30)

struct range {
    uint64_t start, end;
};

static inline bool range_holds(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.start <= inner.end && inner.end <= outer.end;
}

static inline bool ranges_overlap(struct range left, struct range right)
{
    return left.start < right.end && right.start < left.end;
}

/* A range that wraps around the address space fails every range_holds. */
static inline struct range range_at(uint64_t start, uint64_t size)
{
    return (struct range){start, start + size};
}

static inline struct range segment_range(const Elf64_Phdr *segment)
{
    return range_at(segment->p_vaddr, segment->p_memsz);
}

/* The last byte is zero. */
struct elf_strings {
    const char *bytes;
    size_t size;
};

/* Each symbol's name lies in `strings`. */
struct elf_symbols {
    const Elf64_Sym *items;
    size_t count;
    struct elf_strings strings;
};

/* A segment that is not empty. */
struct elf_span {
    struct range range;
    const Elf64_Phdr *segment;
    size_t number; /* Among the file's segments of its type. */
};

/* Those of one type, by address. None overlaps another. */
struct elf_spans {
    const struct elf_span *items;
    size_t count;
};

struct elf_file {
    const struct elf_abi *abi;
    const unsigned char *bytes;
    size_t size;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
    size_t segment_count;
    struct elf_spans loads, relros, compartments;
    struct dynamic_section dynamic;
    uint64_t image_size; /* Every loaded segment, and every compartment, lies below this. */
    const Elf64_Phdr *thread_image; /* PT_TLS, unless that is missing or empty. */
    uint64_t thread_alignment;      /* A power of two, and at least a capability's. */
    struct elf_strings compartment_names;
    struct elf_symbols symbols;
    struct elf_symbols all_symbols; /* Empty if the file is stripped. */
    const Elf64_Versym *versions;   /* One for each of `symbols`, or NULL. */
};

/*
 * `bytes` is aligned to 8. `allocate` is called at most once, and its result becomes `loads.items`.
 * Returns NULL, or what is wrong with the file.
 */
const char *elf_open(struct elf_file *file, const void *bytes, size_t size,
                     const struct elf_abi *abi, void *(*allocate)(size_t size));

/* The first span that ends after `address`, or the end of the list. */
const struct elf_span *elf_span_from(const struct elf_spans *spans, uint64_t address);
/* The one that holds all of `range`, or NULL. */
const struct elf_span *elf_span_holding(const struct elf_spans *spans, struct range range);

/* `span` may be the end of the list. */
static inline bool elf_span_overlaps(const struct elf_spans *spans, const struct elf_span *span,
                                     struct range range)
{
    return span < spans->items + spans->count && ranges_overlap(span->range, range);
}

/* Each span that overlaps `range`. */
#define elf_each_span(span, spans, range)                                                          \
    for (const struct elf_span *(span) = elf_span_from(spans, (range).start);                      \
         elf_span_overlaps(spans, span, range); (span)++)

/* The file's bytes that are loaded at `address`; NULL unless they all are, and are so aligned. */
const void *elf_at(const struct elf_file *file, uint64_t address, uint64_t size, size_t alignment);

static inline const Elf64_Dyn *elf_tag(const struct elf_file *file, int64_t tag, size_t skip)
{
    return dynamic_entry(&file->dynamic, tag, skip);
}

static inline uint64_t elf_value(const struct elf_file *file, int64_t tag)
{
    return dynamic_value(&file->dynamic, tag);
}

/* The text of DT_NEEDED or DT_SONAME, or NULL after the last. */
const char *elf_tag_text(const struct elf_file *file, int64_t tag, size_t skip);

/* Whether one loaded segment with these flags holds all of `range`. */
bool elf_has_segment(const struct elf_file *file, struct range range, uint32_t flags);
/* Whether a byte of `range` is read-only once the file is relocated. */
bool elf_is_protected(const struct elf_file *file, struct range range);

static inline const char *elf_symbol_name(const struct elf_symbols *symbols,
                                          const Elf64_Sym *symbol)
{
    return symbols->strings.bytes + symbol->st_name;
}

static inline bool elf_is_function(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
           ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

/* These six are steps and helpers of elf_open, shared between the reader's files. */
const char *elf_judge_variant(struct elf_file *file);
/* Fills `room`. False if the segments of that type overlap, or lie past the largest image. */
bool elf_list_spans(const struct elf_file *file, uint32_t type, struct elf_spans *spans,
                    struct elf_span *room);
const void *elf_in_load(const struct elf_file *file, const Elf64_Phdr *load, uint64_t address,
                        uint64_t size, size_t alignment);
const char *elf_read_symbols(struct elf_file *file);
const void *elf_at_offset(const struct elf_file *file, uint64_t offset, uint64_t size,
                          size_t alignment);
bool elf_make_strings(struct elf_strings *strings, const char *bytes, size_t size);

/* The version that dynamic symbol `index` defines or asks for, or NULL. */
const char *elf_symbol_version(const struct elf_file *file, size_t index);
/* Whether only a reference that names its version may bind it. */
bool elf_is_old_version(const struct elf_file *file, size_t index);

struct relocation {
    enum relocation_kind kind;
    uint32_t type;   /* As the file has it; 0 for an entry of __cap_relocs. */
    uint32_t symbol; /* A valid index in `symbols`. */
    uint64_t slot;   /* Aligned, and in a writable segment. */
    struct range bounds;
    uint64_t addend; /* From bounds.start, or from the symbol. */
};

/* Start it zeroed but for `file`. */
struct elf_walk {
    const struct elf_file *file;
    size_t tables;               /* How many have been started. */
    const char *next, *end;      /* The rest of the current one. */
    size_t start_tag, size_tag;  /* Where in the dynamic section to look for the next PLT's. */
    const struct elf_span *load; /* The last slot's, which most often holds the next too. */
    const char *error;
};

/* False at the end, or with `error` set and the slot and type of the culprit in `relocation`. */
bool elf_next_relocation(struct elf_walk *walk, struct relocation *relocation);

#endif
