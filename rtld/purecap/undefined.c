#include "rtld/purecap/undefined.h"

#include "rtld/purecap/memory.h"

/* Room for offsets. RAM lies below 4 GiB, so Morello's flags, in the top byte, stay clear. */
#define OFFSET_BITS 24

static const struct undefined *imports;

uint64_t undefined_address(const char *path, const char *symbol)
{
    struct undefined *import = memory_array(struct undefined, 1);
    *import = (struct undefined){path, symbol, imports};
    imports = import;
    return (uintptr_t)import << OFFSET_BITS;
}

const struct undefined *undefined_at(uint64_t address)
{
    const struct undefined *import = imports;
    while (import && (uintptr_t)import != address >> OFFSET_BITS)
        import = import->next;
    return import;
}
