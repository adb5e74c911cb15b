/* What CHERI adds to ELF, and the table by which an architecture names its relocations. */
#ifndef FORMATS_PURECAP_ELF_ABI_H
#define FORMATS_PURECAP_ELF_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "formats/purecap/target.h"

#define EF_RISCV_CAP_MODE 0x20000

#define PT_C18N_NAME 0x64331380 /* p_paddr is an offset in DT_C18N_STRTAB. */
#define PT_CHERI_PCC 0x64348450
#define DT_C18N_STRTAB 0x64331380
#define DT_C18N_STRTABSZ 0x64331381
#define DT_C18N_RANGETAB 0x64331382
#define DT_RISCV_CHERI_CAPRELOCS 0x7000c000
#define DT_RISCV_CHERI_CAPRELOCSSZ 0x7000c001

#define R_RISCV_CHERI_CAPABILITY 193
#define R_MORELLO_CAPINIT 0xe800
#define R_MORELLO_GLOB_DAT 0xe801
#define R_MORELLO_JUMP_SLOT 0xe802
#define R_MORELLO_RELATIVE 0xe803
#define R_MORELLO_IRELATIVE 0xe804
#define R_MORELLO_FUNC_RELATIVE 0xe808
#define R_AARCH64_FUNC_RELATIVE 0xe809

/* What a Morello slot holds until it is relocated. */
struct fragment {
    uint64_t address;
    uint64_t length : 56, access : 8;
};

enum fragment_access {
    FRAGMENT_CONSTANT = 1,
    FRAGMENT_VARIABLE = 2,
    FRAGMENT_CODE = 4,
};

/* An entry of RISC-V's __cap_relocs. */
struct cap_reloc {
    uint64_t location, base, offset, length, flags;
};

#define CAP_RELOC_FUNCTION (1ULL << 63)
#define CAP_RELOC_CONSTANT (1ULL << 62)

enum relocation_kind {
    RELOCATION_NOTHING,
    /* The next two store a plain address, and no capability. */
    RELOCATION_SYMBOL_ADDRESS,
    RELOCATION_OWN_ADDRESS,
    RELOCATION_SYMBOL,
    RELOCATION_CALL, /* A symbol whose capability is only jumped to. */
    /* The rest refer to the file itself. */
    RELOCATION_CONSTANT,
    RELOCATION_VARIABLE,
    /* A label within a function; in a file that does not mark functions, any code. */
    RELOCATION_CODE,
    RELOCATION_FUNCTION,
    RELOCATION_RESOLVER,
    /* Only in an ABI's table: the slot's fragment says if it is a constant, a variable or code. */
    RELOCATION_FRAGMENT,
};

struct relocation_type {
    uint32_t type;
    enum relocation_kind kind;
};

struct elf_abi {
    uint16_t machine;
    const struct relocation_type *types;
    size_t type_count;
    int64_t cap_relocs, cap_relocs_size; /* Dynamic tags, or DT_NULL. */
};

extern const struct elf_abi morello_abi, riscv_abi;

#endif
