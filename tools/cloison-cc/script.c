#include "tools/cloison-cc/script.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "formats/purecap/elf_abi.h"
#include "formats/purecap/embedded_policy.h"
#include "tools/cloison-cc/programs.h"

#define NEXT_PAGE ". = ALIGN(0x1000);\n"
#define ROOM_FOR_TAGS 64 /* Those that the converter adds. */

static void write_headers(FILE *out, const part_list *parts, const char *policy)
{
    fputs("PHDRS {\n", out);
    for (size_t i = 0, name_offset = 1; i < parts->count; i++) {
        fprintf(out, "code%zu PT_LOAD %s FLAGS(5);\n", i, i ? "" : "FILEHDR PHDRS");
        fprintf(out, "got%zu PT_LOAD FLAGS(6); data%zu PT_LOAD FLAGS(6);\n", i, i);
        fprintf(out, "relro%zu PT_GNU_RELRO FLAGS(4); pcc%zu %#x FLAGS(5);\n", i, i, PT_CHERI_PCC);
        if (i == 0)
            continue;
        fprintf(out, "name%zu %#x AT(%zu) FLAGS(7);\n", i, PT_C18N_NAME, name_offset);
        name_offset += strlen(parts->items[i].name) + 1;
    }
    if (policy)
        fprintf(out, "policy %#x FLAGS(4);\n", PT_CLOISON_POLICY);
    fputs("dynamic PT_DYNAMIC FLAGS(6); thread PT_TLS FLAGS(4);\n}\n", out);
}

static void write_text(FILE *out, const char *text)
{
    do
        fprintf(out, " BYTE(%u)", (unsigned char)*text);
    while (*text++);
}

static void write_tables(FILE *out, const part_list *parts, const char *policy)
{
    static const char *const tables[] = {".dynsym",        ".gnu.version", ".gnu.version_d",
                                         ".gnu.version_r", ".gnu.hash",    ".dynstr",
                                         ".rela.dyn",      "__cap_relocs"};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        fprintf(out, "%s : { KEEP(*(%s)) } :code0 :pcc0\n", tables[i], tables[i]);
    if (policy) {
        fputs(".cloison.policy : {", out);
        write_text(out, policy);
        fputs(" } :code0 :pcc0 :policy\n", out);
    }
    if (parts->count == 1)
        return;
    fputs(".c18nstrtab : {", out);
    list_each (part, parts)
        write_text(out, part->name);
    fputs(" } :code0 :pcc0\n", out);
}

/* A section with nothing in it would be dropped, and its segment with it. */
static void write_section(FILE *out, const char *name, size_t index, const struct part *part)
{
    fprintf(out, index ? "%s.%zu : {\n" : "%s : {\n", name, index);
    list_each (file, &part->files)
        fprintf(out, "  %s(%s %s.*)\n", *file, name, name);
    fputs(strcmp(name, ".bss") == 0 ? "}" : "  QUAD(0)\n}", out);
}

/* Code, a GOT that the code's bounds cover, and data. */
static void write_part(FILE *out, size_t index, const struct part *part)
{
    const char *name = index ? policy_format(" :name%zu", index) : "";
    const char *got = policy_format(" :got%zu :relro%zu :pcc%zu%s", index, index, index, name);
    write_section(out, ".text", index, part);
    fprintf(out, " :code%zu :pcc%zu%s\n", index, index, name);
    write_section(out, ".rodata", index, part);
    fputs("\n" NEXT_PAGE, out);
    write_section(out, ".data.rel.ro", index, part);
    fprintf(out, "%s\n", got);
    if (index == 0)
        fprintf(out,
                ".init_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array)) }\n"
                ".fini_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array)) }\n"
                ".dynamic : { *(.dynamic) . += %d; }%s :dynamic\n"
                ".tdata : ALIGN(16) { *(.tdata .tdata.*) }%s :thread\n"
                ".tbss : ALIGN(16) { *(.tbss .tbss.*) }%s :thread\n",
                ROOM_FOR_TAGS, got, got, got);
    fputs(NEXT_PAGE, out);
    write_section(out, ".data", index, part);
    fprintf(out, " :data%zu%s\n", index, name);
    write_section(out, ".bss", index, part);
    fputs("\n" NEXT_PAGE, out);
}

const char *script_write(const part_list *parts, const char *policy)
{
    const char *path = scratch_file("script");
    FILE *out = fopen(path, "we");
    if (!out)
        fail("%s: %s", path, strerror(errno));
    write_headers(out, parts, policy);
    fputs("SECTIONS {\n. = SIZEOF_HEADERS;\n", out);
    write_tables(out, parts, policy);
    for (size_t i = 0; i < parts->count; i++)
        write_part(out, i, &parts->items[i]);
    fputs("}\n", out);
    if (ferror(out) | fclose(out))
        fail("%s: %s", path, strerror(errno));
    return path;
}
