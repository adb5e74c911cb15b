/* What every load and store goes through. */
#ifndef MACHINE_MORELLO_CHECKS_H
#define MACHINE_MORELLO_CHECKS_H

#include "tools/lib/machine/morello/morello.h"

#define MUTABLE_PERMISSIONS                                                                        \
    (PERMIT_STORE | PERMIT_STORE_CAPABILITY | PERMIT_STORE_LOCAL | PERMIT_MUTABLE_LOAD)

/* An address, and the capability that must allow its use. */
struct place {
    struct capability authority;
    uint64_t address;
};

void morello_authorize_slowly(struct machine *m, struct place place, unsigned size,
                              uint64_t permissions);

/* The register that an access starts from: a capability, or an integer under DDC. */
static inline struct place morello_base(struct machine *m, unsigned number, bool is_capability)
{
    struct capability base = m->registers[or_sp(m, number)];
    if (number == ZERO_REGISTER && base.address % 16 &&
        bit(m->controls[SCTLR], at_el1(m) ? SCTLR_CHECKS_EL1_STACK : SCTLR_CHECKS_EL0_STACK))
        morello_trap(m, CLASS_STACK_ALIGNMENT, 0);
    if (is_capability)
        return (struct place){base, base.address};
    struct capability ddc = m->registers[banked(m, DDC_EL0)];
    return (struct place){ddc, base.address + origin(m, CCTLR_DDC_IS_BASE, ddc)};
}

static inline void morello_authorize(struct machine *m, struct place place, unsigned size,
                                     uint64_t permissions)
{
    if (!known_to_allow(&m->bounds, place.authority, place.address, size, permissions))
        morello_authorize_slowly(m, place, size, permissions);
}

static inline void morello_require_alignment(struct machine *m, uint64_t address, unsigned size,
                                             uint64_t permissions)
{
    if (address & (size - 1))
        morello_abort(m, ABORT_ALIGNMENT, address, permissions);
}

/* For an access that need be aligned only if SCTLR says so. */
static inline void morello_check_alignment(struct machine *m, uint64_t address, unsigned size,
                                           uint64_t permissions)
{
    if (bit(m->controls[SCTLR], SCTLR_CHECKS_ALIGNMENT))
        morello_require_alignment(m, address, size, permissions);
}

static inline void check_access_alignment(struct machine *m, uint64_t address, unsigned size,
                                          uint64_t permissions)
{
    if (size == CAPABILITY_BYTES)
        morello_require_alignment(m, address, size, permissions);
    else
        morello_check_alignment(m, address, size, permissions);
}

static inline uint64_t morello_needed_to_store(struct capability value)
{
    if (!value.tag)
        return PERMIT_STORE;
    return PERMIT_STORE | PERMIT_STORE_CAPABILITY |
           (permits(FORMAT, value, PERMIT_GLOBAL) ? 0 : PERMIT_STORE_LOCAL);
}

/* This and the next are for places already authorized. Sizes are as for bus_load. */
static inline struct capability morello_load(struct machine *m, struct place place, unsigned size)
{
    struct capability value;
    check_access_alignment(m, place.address, size, PERMIT_LOAD);
    if (!bus_load(m, place.address, size, &value))
        morello_abort(m, ABORT_EXTERNAL, place.address, PERMIT_LOAD);
    value = tagged_only_if(permits(FORMAT, place.authority, PERMIT_LOAD_CAPABILITY), value);
    if (value.tag && !is_sealed(value) && !permits(FORMAT, place.authority, PERMIT_MUTABLE_LOAD))
        return without_permissions(FORMAT, value, MUTABLE_PERMISSIONS);
    return value;
}

static inline void morello_store(struct machine *m, uint64_t address, unsigned size,
                                 struct capability value)
{
    check_access_alignment(m, address, size, PERMIT_STORE);
    if (!bus_store(m, address, size, value))
        morello_abort(m, ABORT_EXTERNAL, address, PERMIT_STORE);
}

/* One register or a pair, with all checks. No register changes if there is a fault. */
static inline void morello_load_all(struct machine *m, struct place place, unsigned size,
                                    unsigned count, struct capability *values)
{
    morello_authorize(m, place, size * count, PERMIT_LOAD);
    for (unsigned i = 0; i < count; i++, place.address += size)
        values[i] = morello_load(m, place, size);
}

static inline void morello_authorize_stores(struct machine *m, struct place place, unsigned size,
                                            unsigned count, const struct capability *values)
{
    /* Each capability of a pair may need other permissions, so each is checked by itself. */
    for (unsigned i = 0; i < count && size == CAPABILITY_BYTES; i++)
        morello_authorize(m, (struct place){place.authority, place.address + i * size}, size,
                          morello_needed_to_store(values[i]));
    if (size != CAPABILITY_BYTES)
        morello_authorize(m, place, size * count, PERMIT_STORE);
}

#endif
