/*
 * Damages files at random, and has the loader's reader take each apart under the sanitizers.
 *
 * usage: damaged ROUNDS FILE...
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "purecap/elf_file.h"

#define LARGEST_FILE (1 << 20)

static volatile size_t sink;

static void touch(const char *text)
{
    sink += text ? strlen(text) : 0;
}

/* Reads all that the loader would. Returns whether the file was accepted. */
static bool take_apart(const void *bytes, size_t size, const struct elf_abi *abi)
{
    struct elf_file file;
    if (elf_open(&file, bytes, size, abi))
        return false;
    for (size_t i = 0; i < file.symbols.count; i++) {
        touch(elf_symbol_name(&file.symbols, &file.symbols.items[i]));
        touch(elf_symbol_version(&file, i));
    }
    for (size_t i = 0; i < file.all_symbols.count; i++)
        touch(elf_symbol_name(&file.all_symbols, &file.all_symbols.items[i]));
    for (size_t i = 0; elf_tag(&file, DT_NEEDED, i); i++)
        touch(elf_tag_text(&file, DT_NEEDED, i));
    touch(elf_tag_text(&file, DT_SONAME, 0));
    for (const Elf64_Phdr *segment = file.segments; segment < file.segments + file.segment_count;
         segment++) {
        if (segment->p_type == PT_C18N_NAME)
            touch(file.compartment_names.bytes + segment->p_paddr);
        if (segment->p_type != PT_LOAD)
            continue;
        if (!range_holds(range_at(0, file.image_size), segment_range(segment)))
            errx(1, "a segment lies outside the image");
        if (segment->p_filesz)
            sink += file.bytes[segment->p_offset + segment->p_filesz - 1];
    }
    struct elf_walk walk = {.file = &file};
    for (struct relocation relocation; elf_next_relocation(&walk, &relocation);) {
        sink += file.symbols.items[relocation.symbol].st_size;
        if (relocation.kind != RELOCATION_NOTHING && relocation.slot > file.image_size - 8)
            errx(1, "a slot lies outside the image");
    }
    return !walk.error;
}

/* Most of a file is padding, so this looks for a byte that is in use. */
static void damage(unsigned char *bytes, size_t size)
{
    static const uint64_t values[] = {0, 1, 0x7fffffff, 0xffffffff, 1ULL << 63, -16, -1};
    size_t at = random() % size;
    for (int tries = 0; tries < 50 && !bytes[at]; tries++)
        at = random() % size;
    if (random() % 2 || at / 8 * 8 + 8 > size)
        bytes[at] ^= 1 << random() % 8;
    else
        memcpy(bytes + at / 8 * 8, &values[random() % (sizeof values / sizeof *values)], 8);
}

static void try_file(const char *path, unsigned long rounds)
{
    static _Alignas(8) unsigned char original[LARGEST_FILE];
    FILE *stream = fopen(path, "r");
    if (!stream)
        err(1, "%s", path);
    size_t size = fread(original, 1, sizeof original, stream);
    fclose(stream);
    const struct elf_abi *abi =
        ((Elf64_Ehdr *)original)->e_machine == EM_RISCV ? &riscv_abi : &morello_abi;
    if (size == 0 || !take_apart(original, size, abi))
        errx(1, "%s is refused as it is", path);
    unsigned long accepted = 0;
    for (unsigned long round = 0; round < rounds; round++) {
        size_t length = round % 16 ? size : 1 + random() % size;
        unsigned char *copy = memcpy(malloc(length), original, length);
        for (long count = 1 + random() % 4; count > 0; count--)
            damage(copy, length);
        accepted += take_apart(copy, length, abi);
        free(copy);
    }
    printf("%s: %lu of %lu accepted\n", path, accepted, rounds);
    if (accepted == 0 || accepted == rounds)
        errx(1, "the damage tells nothing");
}

int main(int count, char **arguments)
{
    srandom(1);
    for (int i = 2; i < count; i++)
        try_file(arguments[i], strtoul(arguments[1], NULL, 10));
    return 0;
}
