/* Morello describes a capability to a file's own symbol in the slot that it will fill. */
#include "base/numbers.h"
#include "formats/purecap/elf_file.h"

/* The most frequent come first. */
static const struct relocation_type types[] = {
    {R_MORELLO_RELATIVE, RELOCATION_FRAGMENT, NULL},
    {R_MORELLO_FUNC_RELATIVE, RELOCATION_FUNCTION, NULL},
    {R_MORELLO_JUMP_SLOT, RELOCATION_CALL, NULL},
    {R_MORELLO_GLOB_DAT, RELOCATION_SYMBOL, NULL},
    {R_MORELLO_CAPINIT, RELOCATION_SYMBOL, NULL},
    {R_MORELLO_IRELATIVE, RELOCATION_RESOLVER, NULL},
    {R_MORELLO_TLSDESC, RELOCATION_THREAD_DESCRIPTOR, NULL},
    {R_MORELLO_TPREL128, RELOCATION_THREAD_RANGE, NULL},
    {R_AARCH64_NONE, RELOCATION_NOTHING, NULL},
    {R_AARCH64_ABS64, RELOCATION_SYMBOL_ADDRESS, NULL},
    {R_AARCH64_GLOB_DAT, RELOCATION_SYMBOL_ADDRESS, NULL},
    {R_AARCH64_RELATIVE, RELOCATION_OWN_ADDRESS, NULL},
    {R_AARCH64_FUNC_RELATIVE, RELOCATION_OWN_ADDRESS, NULL},
    REFUSED_RELOCATION(R_AARCH64_COPY, "would copy a variable out of its compartment"),
    REFUSED_RELOCATION(R_MORELLO_CODE_CAPINIT, "the static linker should have resolved"),
    REFUSED_RELOCATION(R_MORELLO_TLS_TGOT_SLOT, "belongs to the TGOT ABI"),
    REFUSED_RELOCATION(R_MORELLO_TLS_TGOTREL64, "belongs to the TGOT ABI"),
    REFUSED_RELOCATION(R_MORELLO_TGOT_TLSDESC, "belongs to the TGOT ABI"),
};

static const struct abi_note notes[] = {
    {NT_CHERI_TLS_ABI, CHERI_TLS_ABI_MORELLO_MIXED, NULL},
    {NT_CHERI_TLS_ABI, CHERI_TLS_ABI_MORELLO_TGOT_COMPAT, NULL},
    {NT_CHERI_MORELLO_PURECAP_BENCHMARK_ABI, false, NULL},
    {NT_CHERI_MORELLO_PURECAP_BENCHMARK_ABI, true,
     "it uses Morello's benchmark ABI (purecap-benchmark), whose code cannot be bounded: build it "
     "with -mabi=purecap"},
};

const struct elf_abi morello_abi = {.machine = EM_AARCH64,
                                    .types = types,
                                    .type_count = COUNT_OF(types),
                                    .notes = notes,
                                    .note_count = COUNT_OF(notes)};
