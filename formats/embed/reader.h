/* Reads and checks the table that cloison-ld embeds (formats/embed/format.h). */
#ifndef FORMATS_EMBED_READER_H
#define FORMATS_EMBED_READER_H

#include <libelf.h>
#include <stddef.h>

#include "formats/embed/format.h"

/* Every index, name, kind and ordering in a view has been checked. It does not need the Elf. */
struct embed_view {
    const char *policy;
    const struct embed_compartment *compartments;
    size_t compartment_count; /* at least 1, for the default compartment */
    const struct embed_range *ranges;
    size_t range_count;
    const struct embed_function *functions;
    size_t function_count;
    const struct embed_reference *references;
    size_t reference_count;
    const struct embed_unmatched *unmatched;
    size_t unmatched_count;
    const char *strings;
    size_t strings_size;
    void *storage;
};

enum embed_status {
    EMBED_FOUND,
    EMBED_ABSENT, /* not linked with a policy */
    EMBED_INVALID /* damaged, or of another version: refuse the file */
};

/* Unless the table is found, the view is left zeroed. If it is invalid, *problem says why. */
enum embed_status embed_read(Elf *elf, struct embed_view *view, const char **problem);
void embed_release(struct embed_view *view);

const char *embed_string(const struct embed_view *view, uint32_t name);
const char *embed_compartment_name(const struct embed_view *view, uint32_t compartment);

/* The compartment that owns a link-time address: an index, EMBED_DEFAULT or EMBED_SHARED. */
uint32_t embed_owner(const struct embed_view *view, uint64_t address);

#endif
