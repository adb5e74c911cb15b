/* What every load and store goes through. */
#include "tools/lib/machine/morello/morello.h"

#define MUTABLE_PERMISSIONS                                                                        \
    (PERMIT_STORE | PERMIT_STORE_CAPABILITY | PERMIT_STORE_LOCAL | PERMIT_MUTABLE_LOAD)

struct place morello_base(struct machine *m, unsigned number, bool is_capability)
{
    struct capability base = m->registers[or_sp(m, number)], ddc = m->registers[banked(m, DDC_EL0)];
    if (number == ZERO_REGISTER && base.address % 16 &&
        bit(m->controls[SCTLR], at_el1(m) ? SCTLR_CHECKS_EL1_STACK : SCTLR_CHECKS_EL0_STACK))
        morello_trap(m, CLASS_STACK_ALIGNMENT, 0);
    return is_capability ? (struct place){base, base.address}
                         : (struct place){ddc, base.address + origin(m, CCTLR_DDC_IS_BASE, ddc)};
}

void morello_authorize(struct machine *m, struct place place, unsigned size, uint64_t permissions)
{
    if (!place.authority.tag)
        morello_abort(m, ABORT_TAG, place.address, permissions);
    if (is_sealed(place.authority))
        morello_abort(m, ABORT_SEAL, place.address, permissions);
    if (!permits(FORMAT, place.authority, permissions))
        morello_abort(m, ABORT_PERMISSION, place.address, permissions);
    if (!bounds_hold(bounds_of(FORMAT, place.authority), place.address, size))
        morello_abort(m, ABORT_BOUNDS, place.address, permissions);
}

void morello_require_alignment(struct machine *m, uint64_t address, unsigned size,
                               uint64_t permissions)
{
    if (address & (size - 1))
        morello_abort(m, ABORT_ALIGNMENT, address, permissions);
}

void morello_check_alignment(struct machine *m, uint64_t address, unsigned size,
                             uint64_t permissions)
{
    if (bit(m->controls[SCTLR], SCTLR_CHECKS_ALIGNMENT))
        morello_require_alignment(m, address, size, permissions);
}

static void check_alignment(struct machine *m, uint64_t address, unsigned size,
                            uint64_t permissions)
{
    (size == CAPABILITY_BYTES ? morello_require_alignment
                              : morello_check_alignment)(m, address, size, permissions);
}

uint64_t morello_needed_to_store(struct capability value)
{
    if (!value.tag)
        return PERMIT_STORE;
    return PERMIT_STORE | PERMIT_STORE_CAPABILITY |
           (permits(FORMAT, value, PERMIT_GLOBAL) ? 0 : PERMIT_STORE_LOCAL);
}

struct capability morello_load(struct machine *m, struct place place, unsigned size)
{
    struct capability value;
    check_alignment(m, place.address, size, PERMIT_LOAD);
    if (!bus_load(m, place.address, size, &value))
        morello_abort(m, ABORT_EXTERNAL, place.address, PERMIT_LOAD);
    value = tagged_only_if(permits(FORMAT, place.authority, PERMIT_LOAD_CAPABILITY), value);
    if (value.tag && !is_sealed(value) && !permits(FORMAT, place.authority, PERMIT_MUTABLE_LOAD))
        return without_permissions(FORMAT, value, MUTABLE_PERMISSIONS);
    return value;
}

void morello_store(struct machine *m, uint64_t address, unsigned size, struct capability value)
{
    check_alignment(m, address, size, PERMIT_STORE);
    if (!bus_store(m, address, size, value))
        morello_abort(m, ABORT_EXTERNAL, address, PERMIT_STORE);
}

void morello_load_all(struct machine *m, struct place place, unsigned size, unsigned count,
                      struct capability *values)
{
    morello_authorize(m, place, size * count, PERMIT_LOAD);
    for (unsigned i = 0; i < count; i++, place.address += size)
        values[i] = morello_load(m, place, size);
}

void morello_authorize_stores(struct machine *m, struct place place, unsigned size, unsigned count,
                              const struct capability *values)
{
    /* Each capability of a pair may need other permissions, so each is checked by itself. */
    for (unsigned i = 0; i < count && size == CAPABILITY_BYTES; i++)
        morello_authorize(m, (struct place){place.authority, place.address + i * size}, size,
                          morello_needed_to_store(values[i]));
    if (size != CAPABILITY_BYTES)
        morello_authorize(m, place, size * count, PERMIT_STORE);
}
