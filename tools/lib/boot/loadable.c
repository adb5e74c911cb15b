#include "tools/lib/boot/loadable.h"

#include <stdlib.h>

#include "base/text.h"
#include "formats/purecap/elf_file.h"

void require_loadable(const char *path, const void *bytes, size_t size)
{
    struct elf_file file;
    bool is_riscv = ((const Elf64_Ehdr *)bytes)->e_machine == EM_RISCV;
    const char *error = elf_open(&file, bytes, size, is_riscv ? &riscv_abi : &morello_abi, malloc);
    if (error)
        refuse("%s: %s", path, error);
    free((void *)file.loads.items);
}
