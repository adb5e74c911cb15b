/* Tells a pure-capability ELF file by its header. */
#ifndef FORMATS_PURECAP_TARGET_H
#define FORMATS_PURECAP_TARGET_H

#include <elf.h>
#include <stdbool.h>

/* EF_AARCH64_CHERI_PURECAP and EF_RISCV_CHERIABI. */
#define EF_PURECAP 0x10000

static inline bool is_pure_capability(const Elf64_Ehdr *header)
{
    return header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           (header->e_machine == EM_AARCH64 || header->e_machine == EM_RISCV) &&
           (header->e_flags & EF_PURECAP);
}

#endif
