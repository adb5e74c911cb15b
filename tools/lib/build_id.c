#include "tools/lib/build_id.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "policy/files/memory.h"

/* The file's header is left out, since `strip` changes it and moves no address. */
static uint64_t hash_segments(Elf *elf)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    uint64_t hash = HASH_START;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        size_t skipped = segment.p_offset ? 0 : least(sizeof(Elf64_Ehdr), segment.p_filesz);
        if (segment.p_type == PT_LOAD && lies_within(segment.p_offset, segment.p_filesz, size))
            hash = hash_bytes(hash, bytes + segment.p_offset + skipped, segment.p_filesz - skipped);
    }
    return hash;
}

char *build_id_of(Elf *elf)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size <= 0)
        return policy_format("%016lx", hash_segments(elf));
    char *text = allocate_zeroed(2 * (size_t)size + 1);
    for (ssize_t i = 0; i < size; i++)
        sprintf(text + 2 * i, "%02x", ((const unsigned char *)id)[i]);
    return text;
}
