/* The policy of a link by cloison-cc, which the file keeps as JSON text that ends with a zero. */
#ifndef FORMATS_PURECAP_EMBEDDED_POLICY_H
#define FORMATS_PURECAP_EMBEDDED_POLICY_H

#include <elf.h>
#include <stddef.h>

#define PT_CLOISON_POLICY 0x6c6f6901

/* NULL if the file has none. Text that is cut short comes back empty, which is no valid policy. */
static inline const char *embedded_policy_text(const void *file, size_t size,
                                               const Elf64_Phdr *segments, size_t count)
{
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        if (segment->p_type != PT_CLOISON_POLICY)
            continue;
        if (segment->p_offset > size || segment->p_filesz - 1 >= size - segment->p_offset)
            return "";
        const char *text = (const char *)file + segment->p_offset;
        return text[segment->p_filesz - 1] ? "" : text;
    }
    return NULL;
}

#endif
