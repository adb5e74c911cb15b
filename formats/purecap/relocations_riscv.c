/* CHERI-RISC-V keeps capabilities to a file's own symbols in __cap_relocs, and the rest in RELA. */
#include <string.h>

#include "base/numbers.h"
#include "formats/purecap/elf_file.h"

#define STANDARD_EXTENSION "_zcheripurecap"

/* The most frequent come first. */
static const struct relocation_type types[] = {
    {R_RISCV_JUMP_SLOT, RELOCATION_CALL, NULL},
    {R_RISCV_CHERI_CAPABILITY, RELOCATION_SYMBOL, NULL},
    {R_RISCV_NONE, RELOCATION_NOTHING, NULL},
    {R_RISCV_64, RELOCATION_SYMBOL_ADDRESS, NULL},
    {R_RISCV_RELATIVE, RELOCATION_OWN_ADDRESS, NULL},
    {R_RISCV_FUNC_RELATIVE, RELOCATION_OWN_ADDRESS, NULL},
    {R_RISCV_TLS_TPREL64, RELOCATION_THREAD_OFFSET, NULL},
    {R_RISCV_TLS_DTPMOD64, RELOCATION_THREAD_PAIR, NULL},
    {R_RISCV_TLS_DTPREL64, RELOCATION_NOTHING, NULL}, /* The second word of that pair. */
    REFUSED_RELOCATION(R_RISCV_COPY, "would copy a variable out of its compartment"),
    REFUSED_RELOCATION(R_RISCV_CHERI_CAPABILITY_CODE, "the static linker should have resolved"),
    REFUSED_RELOCATION(R_RISCV_CHERI_RELATIVE, "is for Zcheripurecap, and not for CHERI ISAv9"),
};

static bool names_standard_extension(const struct elf_file *file, const Elf64_Phdr *attributes)
{
    const char *text = elf_at_offset(file, attributes->p_offset, attributes->p_filesz, 1);
    size_t length = strlen(STANDARD_EXTENSION);
    for (size_t i = 0; text && i + length <= attributes->p_filesz; i++)
        if (memcmp(text + i, STANDARD_EXTENSION, length) == 0)
            return true;
    return false;
}

static const char *judge(const struct elf_file *file)
{
    if (!(file->header->e_flags & EF_RISCV_CAP_MODE))
        return "its code is not for capability mode (EF_RISCV_CAP_MODE)";
    if (file->header->e_flags & EF_RISCV_RVE)
        return "it uses the calling convention for 16 registers (EF_RISCV_RVE)";
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_RISCV_ATTRIBUTES &&
            names_standard_extension(file, &file->segments[i]))
            return "it is for Zcheripurecap, and only CHERI ISAv9 (Xcheri) is supported";
    return NULL;
}

const struct elf_abi riscv_abi = {.machine = EM_RISCV,
                                  .types = types,
                                  .type_count = COUNT_OF(types),
                                  .cap_relocs = DT_RISCV_CHERI_CAPRELOCS,
                                  .cap_relocs_size = DT_RISCV_CHERI_CAPRELOCSSZ,
                                  .judge = judge};
