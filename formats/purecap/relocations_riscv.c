/* CHERI-RISC-V keeps capabilities to a file's own symbols in __cap_relocs, and the rest in RELA. */
#include "base/numbers.h"
#include "formats/purecap/elf_file.h"

static const struct relocation_type types[] = {
    {R_RISCV_NONE, RELOCATION_NOTHING},
    {R_RISCV_64, RELOCATION_SYMBOL_ADDRESS},
    {R_RISCV_RELATIVE, RELOCATION_OWN_ADDRESS},
    {R_RISCV_JUMP_SLOT, RELOCATION_CALL},
    {R_RISCV_CHERI_CAPABILITY, RELOCATION_SYMBOL},
};

const struct elf_abi riscv_abi = {EM_RISCV, types, COUNT_OF(types), DT_RISCV_CHERI_CAPRELOCS,
                                  DT_RISCV_CHERI_CAPRELOCSSZ};
