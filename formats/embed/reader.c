#include "formats/embed/reader.h"

#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_HEADER_BYTES offsetof(struct embed_header, unmatched)

struct descriptor {
    const char *bytes;
    size_t size;
};

static const char *search_segment(Elf *elf, const GElf_Phdr *segment, struct descriptor *found)
{
    Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz,
                                           segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    if (!notes)
        return "a note segment lies outside the file";
    const char *bytes = notes->d_buf;
    for (size_t offset = 0; offset + sizeof(GElf_Nhdr) <= notes->d_size;) {
        const GElf_Nhdr *raw = (const GElf_Nhdr *)(bytes + offset);
        GElf_Nhdr note;
        size_t owner = 0;
        size_t body = 0;
        offset = gelf_getnote(notes, offset, &note, &owner, &body);
        /* Other tools' malformed notes are not ours to judge. */
        if (!offset)
            return raw->n_type == EMBED_NOTE_TYPE ? "the compartment table is cut short" : NULL;
        if (note.n_type != EMBED_NOTE_TYPE || note.n_namesz != sizeof EMBED_NOTE_OWNER ||
            memcmp(bytes + owner, EMBED_NOTE_OWNER, sizeof EMBED_NOTE_OWNER) != 0)
            continue;
        if (found->bytes)
            return "there is more than one compartment table";
        *found = (struct descriptor){bytes + body, note.n_descsz};
    }
    return NULL;
}

static const char *find_descriptor(Elf *elf, struct descriptor *found)
{
    size_t count = 0;
    if (elf_getphdrnum(elf, &count) != 0)
        return "the program headers cannot be read";
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int)i, &segment))
            return "the program headers cannot be read";
        if (segment.p_type != PT_NOTE || segment.p_filesz == 0)
            continue;
        const char *problem = search_segment(elf, &segment, found);
        if (problem)
            return problem;
    }
    return NULL;
}

static const void *locate(struct descriptor table, struct embed_span span, size_t element_size,
                          size_t *count)
{
    if (span.offset % 8 != 0 || span.offset > table.size ||
        span.count > (table.size - span.offset) / element_size)
        return NULL;
    *count = span.count;
    return table.bytes + span.offset;
}

static bool locate_parts(struct embed_view *view, size_t size)
{
    const struct embed_header *header = view->storage;
    struct descriptor table = {view->storage, size};
    view->compartments =
        locate(table, header->compartments, sizeof *view->compartments, &view->compartment_count);
    view->ranges = locate(table, header->ranges, sizeof *view->ranges, &view->range_count);
    view->functions =
        locate(table, header->functions, sizeof *view->functions, &view->function_count);
    view->references =
        locate(table, header->references, sizeof *view->references, &view->reference_count);
    view->strings = locate(table, header->strings, 1, &view->strings_size);
    if (!view->compartments || !view->ranges || !view->functions || !view->references ||
        !view->strings || header->policy >= view->strings_size)
        return false;
    if (header->compartments.offset >= sizeof *header &&
        !(view->unmatched =
              locate(table, header->unmatched, sizeof *view->unmatched, &view->unmatched_count)))
        return false;
    view->policy = view->strings + header->policy;
    return view->strings[view->strings_size - 1] == '\0';
}

static bool compartments_valid(const struct embed_view *view)
{
    for (size_t i = 0; i < view->compartment_count; i++) {
        uint32_t name = view->compartments[i].name;
        if (name >= view->strings_size || (view->strings[name] == '\0') != (i == EMBED_DEFAULT))
            return false;
    }
    return view->compartment_count > 0;
}

static bool ranges_valid(const struct embed_view *view)
{
    uint64_t previous_end = 0;
    for (size_t i = 0; i < view->range_count; i++) {
        const struct embed_range *range = &view->ranges[i];
        uint64_t end = range->address + range->size;
        if (range->address < previous_end || end <= range->address ||
            (range->address | range->size) % EMBED_PAGE_SIZE != 0 ||
            range->kind >= EMBED_RANGE_KINDS || range->compartment == EMBED_DEFAULT ||
            (range->compartment >= view->compartment_count && range->compartment != EMBED_SHARED))
            return false;
        previous_end = end;
    }
    return true;
}

static bool functions_valid(const struct embed_view *view)
{
    for (size_t i = 0; i < view->function_count; i++) {
        const struct embed_function *function = &view->functions[i];
        if ((i > 0 && function->address < function[-1].address) ||
            function->name >= view->strings_size || function->flags > EMBED_FUNCTION_FLAGS ||
            function->compartment >= view->compartment_count ||
            function->compartment != embed_owner(view, function->address))
            return false;
    }
    return true;
}

static bool references_valid(const struct embed_view *view)
{
    for (size_t i = 0; i < view->reference_count; i++) {
        const struct embed_reference *reference = &view->references[i];
        if (reference->from >= view->compartment_count ||
            (reference->to >= view->compartment_count && reference->to != EMBED_IMPORT) ||
            reference->symbol >= view->strings_size || reference->kind >= EMBED_REFERENCE_KINDS)
            return false;
    }
    return true;
}

static bool unmatched_valid(const struct embed_view *view)
{
    for (size_t i = 0; i < view->unmatched_count; i++)
        if (view->unmatched[i].compartment >= view->compartment_count ||
            view->unmatched[i].glob >= view->strings_size)
            return false;
    return true;
}

static const char *parse(struct descriptor table, struct embed_view *view)
{
    if (table.size < SHORTEST_HEADER_BYTES)
        return "the compartment table is cut short";
    view->storage = malloc(table.size);
    if (!view->storage)
        return "there is no memory for the compartment table";
    const struct embed_header *header = memcpy(view->storage, table.bytes, table.size);
    if (header->version != EMBED_VERSION)
        return "the compartment table has a version that this Cloison does not know; link again";
    if (!locate_parts(view, table.size))
        return "the compartment table has a part out of bounds";
    if (!compartments_valid(view))
        return "the compartment table has a bad compartment name";
    if (!ranges_valid(view))
        return "the compartment table has a bad address range";
    if (!functions_valid(view))
        return "the compartment table has a bad function";
    if (!references_valid(view))
        return "the compartment table has a bad reference";
    if (!unmatched_valid(view))
        return "the compartment table has a bad pattern";
    return NULL;
}

enum embed_status embed_read(Elf *elf, struct embed_view *view, const char **problem)
{
    struct descriptor table = {0};
    *view = (struct embed_view){0};
    *problem = find_descriptor(elf, &table);
    if (!*problem && !table.bytes)
        return EMBED_ABSENT;
    if (!*problem)
        *problem = parse(table, view);
    if (!*problem)
        return EMBED_FOUND;
    embed_release(view);
    return EMBED_INVALID;
}

void embed_release(struct embed_view *view)
{
    free(view->storage);
    *view = (struct embed_view){0};
}

const char *embed_string(const struct embed_view *view, uint32_t name)
{
    return view->strings + name;
}

const char *embed_compartment_name(const struct embed_view *view, uint32_t compartment)
{
    return embed_string(view, view->compartments[compartment].name);
}

uint32_t embed_owner(const struct embed_view *view, uint64_t address)
{
    size_t low = 0;
    size_t high = view->range_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct embed_range *range = &view->ranges[middle];
        if (address < range->address)
            high = middle;
        else if (address - range->address >= range->size)
            low = middle + 1;
        else
            return range->compartment;
    }
    return EMBED_DEFAULT;
}
