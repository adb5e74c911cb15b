/* Morello describes a capability to a file's own symbol in the slot that it will fill. */
#include "base/numbers.h"
#include "formats/purecap/elf_file.h"

static const struct relocation_type types[] = {
    {R_AARCH64_NONE, RELOCATION_NOTHING},
    {R_AARCH64_ABS64, RELOCATION_SYMBOL_ADDRESS},
    {R_AARCH64_RELATIVE, RELOCATION_OWN_ADDRESS},
    {R_AARCH64_FUNC_RELATIVE, RELOCATION_OWN_ADDRESS},
    {R_MORELLO_CAPINIT, RELOCATION_SYMBOL},
    {R_MORELLO_GLOB_DAT, RELOCATION_SYMBOL},
    {R_MORELLO_JUMP_SLOT, RELOCATION_CALL},
    {R_MORELLO_RELATIVE, RELOCATION_FRAGMENT},
    {R_MORELLO_FUNC_RELATIVE, RELOCATION_FUNCTION},
    {R_MORELLO_IRELATIVE, RELOCATION_RESOLVER},
};

const struct elf_abi morello_abi = {EM_AARCH64, types, COUNT_OF(types), DT_NULL, DT_NULL};
