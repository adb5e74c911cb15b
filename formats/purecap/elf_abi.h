/* What CHERI adds to ELF, and the table by which an architecture names its relocations. */
#ifndef FORMATS_PURECAP_ELF_ABI_H
#define FORMATS_PURECAP_ELF_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "formats/purecap/target.h"

#define EF_RISCV_CAP_MODE 0x20000

#define NT_CHERI_GLOBALS_ABI 0
#define CHERI_GLOBALS_ABI_PCREL 0
#define CHERI_GLOBALS_ABI_PLT_FPTR 1
#define CHERI_GLOBALS_ABI_FDESC 2
#define NT_CHERI_TLS_ABI 1
#define CHERI_TLS_ABI_TRAD 0
#define CHERI_TLS_ABI_TGOT 1
#define CHERI_TLS_ABI_MORELLO_MIXED 0x80000000
#define CHERI_TLS_ABI_MORELLO_TGOT_COMPAT 0x80000001
#define NT_CHERI_MORELLO_PURECAP_BENCHMARK_ABI 0x80000000

#define PT_C18N_NAME 0x64331380 /* p_paddr is an offset in DT_C18N_STRTAB. */
#define PT_CHERI_PCC 0x64348450
#define PT_CHERI_TGOT 0x64348451
#define DT_C18N_STRTAB 0x64331380
#define DT_C18N_STRTABSZ 0x64331381
#define DT_C18N_RANGETAB 0x64331382
#define DT_CHERI_RELFLAGS 0x64348454
#define DT_RISCV_CHERI_CAPRELOCS 0x7000c000
#define DT_RISCV_CHERI_CAPRELOCSSZ 0x7000c001

#define R_RISCV_CHERI_CAPABILITY 193
#define R_RISCV_FUNC_RELATIVE 194
#define R_RISCV_CHERI_CAPABILITY_CODE 195
#define R_RISCV_CHERI_RELATIVE 255
#define R_MORELLO_CAPINIT 0xe800
#define R_MORELLO_GLOB_DAT 0xe801
#define R_MORELLO_JUMP_SLOT 0xe802
#define R_MORELLO_RELATIVE 0xe803
#define R_MORELLO_IRELATIVE 0xe804
#define R_MORELLO_TLSDESC 0xe805
#define R_MORELLO_TPREL128 0xe806
#define R_MORELLO_CODE_CAPINIT 0xe807
#define R_MORELLO_FUNC_RELATIVE 0xe808
#define R_AARCH64_FUNC_RELATIVE 0xe809
#define R_MORELLO_TLS_TGOT_SLOT 0xe80a
#define R_MORELLO_TLS_TGOTREL64 0xe80b
#define R_MORELLO_TGOT_TLSDESC 0xe80c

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
/* Each of these comes with CAP_RELOC_FUNCTION. */
#define CAP_RELOC_INDIRECT (1ULL << 61)
#define CAP_RELOC_CODE (1ULL << 60)

enum relocation_kind {
    RELOCATION_NOTHING,
    /* The next two store a plain address, and no capability. */
    RELOCATION_SYMBOL_ADDRESS,
    RELOCATION_OWN_ADDRESS,
    RELOCATION_SYMBOL,
    RELOCATION_CALL, /* A symbol whose capability is only jumped to. */
    /* The next four are for a thread-local variable: a symbol, or else one of the file's own. */
    RELOCATION_THREAD_OFFSET,     /* A word, from the thread pointer. */
    RELOCATION_THREAD_RANGE,      /* That word, and the variable's size. */
    RELOCATION_THREAD_PAIR,       /* The two words that __tls_get_addr is pointed at. */
    RELOCATION_THREAD_DESCRIPTOR, /* A function's capability, and 16 bytes for it to read. */
    /* The rest refer to the file itself. */
    RELOCATION_CONSTANT,
    RELOCATION_VARIABLE,
    RELOCATION_LABEL, /* A place in a function, which only that function jumps to. */
    /* A label; in a file that does not mark functions, any code. */
    RELOCATION_CODE,
    RELOCATION_FUNCTION,
    RELOCATION_RESOLVER,
    /* Only in an ABI's table: the slot's fragment says if it is a constant, a variable or code. */
    RELOCATION_FRAGMENT,
};

struct relocation_type {
    uint32_t type;
    enum relocation_kind kind;
    const char *refusal; /* Or NULL. */
};

#define REFUSED_RELOCATION(type, reason)                                                           \
    {                                                                                              \
        type, RELOCATION_NOTHING, "is " #type ", which " reason                                    \
    }

/* A note that CHERI owns, with one value that it can have. */
struct abi_note {
    uint32_t type, value;
    const char *refusal; /* Or NULL. */
};

struct elf_file;

struct elf_abi {
    uint16_t machine;
    const struct relocation_type *types;
    size_t type_count;
    const struct abi_note *notes; /* The architecture's own. */
    size_t note_count;
    int64_t cap_relocs, cap_relocs_size; /* Dynamic tags, or DT_NULL. */
    /* NULL, or gives the reason to refuse a file for its flags or attributes, if there is one. */
    const char *(*judge)(const struct elf_file *file);
};

extern const struct elf_abi morello_abi, riscv_abi;

#endif
