#include "tools/lib/machine/morello/checks.h"

void morello_authorize_slowly(struct machine *m, struct place place, unsigned size,
                              uint64_t permissions)
{
    if (!place.authority.tag)
        morello_abort(m, ABORT_TAG, place.address, permissions);
    if (is_sealed(place.authority))
        morello_abort(m, ABORT_SEAL, place.address, permissions);
    if (!permits(FORMAT, place.authority, permissions))
        morello_abort(m, ABORT_PERMISSION, place.address, permissions);
    if (!cached_bounds_hold(&m->bounds, FORMAT, place.authority, place.address, size))
        morello_abort(m, ABORT_BOUNDS, place.address, permissions);
}
