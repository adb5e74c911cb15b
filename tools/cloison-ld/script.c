/*
 * OVERWRITE_SECTIONS takes its input sections before any script of the user's does, and leaves
 * lld's layout of everything else alone.
 */
#include "tools/cloison-ld/script.h"

#include <inttypes.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/report.h"

/* Keeps an address such as array[-1] from seeming to lie in the compartment before. */
#define RELRO_GAP_BYTES 256

static const char *const section_names[EMBED_RANGE_KINDS] = {[EMBED_CODE] = ".text",
                                                             [EMBED_RODATA] = ".rodata",
                                                             [EMBED_RELRO] = ".data.rel.ro",
                                                             [EMBED_DATA] = ".data",
                                                             [EMBED_BSS] = ".bss"};

struct writer {
    FILE *out;
    bool with_markers;
};

const char *script_marker(const struct compartment *owner, enum embed_range_kind kind,
                          enum marker marker)
{
    return policy_format(MARKER_PREFIX "%u_%d_%d", owner->index, kind, marker);
}

static void write_marker(const struct writer *writer, const struct compartment *owner,
                         enum embed_range_kind kind, enum marker marker)
{
    if (writer->with_markers)
        fprintf(writer->out, "    HIDDEN(%s = .);\n", script_marker(owner, kind, marker));
}

/* In quotes, a file's name is literal and a section's is still a glob. Neither can hold a quote. */
static void write_selection(FILE *out, const struct unit *unit, const struct input *previous)
{
    const struct input *input = unit->input;
    if (strchr(input->file.name, '"') || strchr(unit->name, '"'))
        fatal("cannot place %s: a linker script cannot name what has a \" in its name",
              unit_describe(unit));
    if (input != previous)
        fprintf(out, "%s    \"%s%s%s\"(", previous ? ")\n" : "", input->archive ?: "",
                input->archive ? ":" : "", input->path);
    fputs(" \"", out);
    for (const char *at = unit->name; *at; at++)
        fprintf(out, strchr("*?[]{}\\", *at) ? "\\%c" : "%c", *at);
    fputc('"', out);
}

static void write_range(const struct writer *writer, const struct compartment *owner,
                        enum embed_range_kind kind)
{
    FILE *out = writer->out;
    if (!owner->units[kind].count)
        return;
    /* lld protects only the section with exactly this name, so all compartments go in the one. */
    if (kind != EMBED_RELRO)
        fprintf(out, "  %s.%s : ALIGN(%u) {\n", section_names[kind], owner->suffix,
                EMBED_PAGE_SIZE);
    write_marker(writer, owner, kind, MARKER_START);
    const struct input *previous = NULL;
    list_each (unit, &owner->units[kind]) {
        write_selection(out, *unit, previous);
        previous = (*unit)->input;
    }
    fputs(")\n", out);
    write_marker(writer, owner, kind, MARKER_PADDING);
    fprintf(out, "    . = ALIGN(. + %d, %u);\n", kind == EMBED_RELRO ? RELRO_GAP_BYTES : 0,
            EMBED_PAGE_SIZE);
    write_marker(writer, owner, kind, MARKER_END);
    if (kind != EMBED_RELRO)
        fputs("  }\n", out);
}

static void write_kind(const struct writer *writer, const struct link *link,
                       enum embed_range_kind kind)
{
    size_t count = link->shared.units[kind].count;
    list_each (compartment, &link->compartments)
        count += (*compartment)->units[kind].count;
    if (!count)
        return;
    /* With the usual section first, __data_start and __bss_start still bound all the data. */
    if (kind == EMBED_RELRO)
        fprintf(writer->out, "  %s : ALIGN(%u) {\n", section_names[kind], EMBED_PAGE_SIZE);
    else if (!link->options.has_script)
        fprintf(writer->out, "  %s : { }\n", section_names[kind]);
    list_each (compartment, &link->compartments)
        write_range(writer, *compartment, kind);
    write_range(writer, &link->shared, kind);
    if (kind == EMBED_RELRO)
        fputs("    *(.data.rel.ro .data.rel.ro.*)\n  }\n", writer->out);
}

static void write_address(FILE *out, const struct table_address *address)
{
    const char *name = address->section->name;
    if (!*name || NAME_MATCHES(name, "*[!a-zA-Z0-9_.$-]*"))
        fatal("cannot list the functions in section %s: a linker script cannot name it", name);
    fprintf(out, "    QUAD(ADDR(%s) + %" PRIu64 ")\n", name, address->offset);
}

/* lld fills in the addresses, so the build ID covers them and the output is written only once. */
static void write_table(FILE *out, const struct table *table)
{
    uint32_t owner[2];
    _Static_assert(sizeof owner == sizeof EMBED_NOTE_OWNER, "the owner needs no padding");
    memcpy(owner, EMBED_NOTE_OWNER, sizeof owner);
    fprintf(out, "  %s : {\n    LONG(%zu) LONG(%zu) LONG(%u) LONG(%u) LONG(%u)\n",
            EMBED_NOTE_SECTION, sizeof owner, table->bytes.count, EMBED_NOTE_TYPE, owner[0],
            owner[1]);
    const struct table_address *address = table->addresses.items;
    for (size_t at = 0; at < table->head_size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, table->bytes.items + at, sizeof word);
        if (address != table->addresses.items + table->addresses.count && address->at == at)
            write_address(out, address++);
        else
            fprintf(out, "    QUAD(0x%" PRIx64 ")\n", word);
    }
    fprintf(out, "    KEEP(*(%s))\n  }\n", TABLE_TAIL_SECTION);
}

void script_write(const struct link *link, const struct table *table)
{
    const char *path = scratch_path(SCRATCH_SCRIPT);
    struct writer writer = {start_writing(path), .with_markers = !table};
    fputs("OVERWRITE_SECTIONS {\n", writer.out);
    /* A core dump holds only the first page, so the build ID must come before the table. */
    if (!link->options.has_script)
        fputs("  .note.gnu.build-id : { }\n", writer.out);
    if (table)
        write_table(writer.out, table);
    for (enum embed_range_kind kind = 0; kind < EMBED_RANGE_KINDS; kind++)
        write_kind(&writer, link, kind);
    fputs("}\n", writer.out);
    finish_writing(writer.out, path);
}
