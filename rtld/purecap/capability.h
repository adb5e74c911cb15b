/*
 * Capabilities for integer code. C cannot copy one, since that would lose its tag, so each stays in
 * memory and is handled by address. rtld/arch/ has the primitives.
 */
#ifndef PURECAP_CAPABILITY_H
#define PURECAP_CAPABILITY_H

#include "formats/purecap/elf_file.h"
#include "formats/purecap/layout.h"

struct capability {
    _Alignas(CAPABILITY_BYTES) uint64_t address;
    uint64_t metadata;
};

struct capability_facts {
    uint64_t address, base, length, permissions, type, tag;
};

#define AT_OFFSET(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #offset)
AT_OFFSET(struct capability_facts, base, FACTS_BASE);
AT_OFFSET(struct capability_facts, length, FACTS_LENGTH);
AT_OFFSET(struct capability_facts, permissions, FACTS_PERMISSIONS);
AT_OFFSET(struct capability_facts, type, FACTS_TYPE);
AT_OFFSET(struct capability_facts, tag, FACTS_TAG);

/* From the root. Bounds that cannot be represented are widened. */
void capability_derive(struct capability *to, uint64_t base, uint64_t length, uint64_t address,
                       uint64_t permissions);
void capability_copy(struct capability *to, const struct capability *from);
void capability_read(struct capability_facts *facts, const struct capability *capability);
void capability_set_address(struct capability *capability, uint64_t address);
void capability_clear_tag(struct capability *capability);
void capability_seal(struct capability *capability, uint64_t type);
/* Makes a sentry, which can be jumped to and nothing else. */
void capability_seal_entry(struct capability *capability);
/* The first with a tag in [from, end), or else a place from `end` on. */
struct capability *capability_next_tagged(struct capability *from, struct capability *end);
/* Bounds of this length are exact if the mask keeps all bits of their base and their top. */
uint64_t capability_alignment_mask(uint64_t length);

static inline struct capability_facts capability_facts(const struct capability *capability)
{
    struct capability_facts facts;
    capability_read(&facts, capability);
    return facts;
}

static inline struct range capability_bounds(const struct capability *capability)
{
    struct capability_facts facts = capability_facts(capability);
    return range_at(facts.base, facts.length);
}

static inline void capability_set_integer(struct capability *to, uint64_t value)
{
    to->address = value;
    to->metadata = 0;
}

/* One that points at the start of `size` bytes of the loader's. */
static inline void capability_over(struct capability *to, const void *bytes, size_t size,
                                   uint64_t permissions)
{
    capability_derive(to, (uintptr_t)bytes, size, (uintptr_t)bytes, permissions);
}

static inline void capabilities_copy(struct capability *to, const struct capability *from,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        capability_copy(&to[i], &from[i]);
}

#endif
