/*
 * An allocation wrapper is a small function that returns a block which another has given it, of a
 * size that its caller chose, and keeps no pointer to it: xmalloc, av_malloc, CRYPTO_zalloc.
 */
#ifndef ANALYSIS_WRAPPERS_H
#define ANALYSIS_WRAPPERS_H

#include "tools/lib/analysis/origins.h"

#define LARGEST_WRAPPER_BYTES 768

/* Whether the C or C++ runtime's function of this name returns a new block. */
bool wrappers_is_allocator(const char *name);
/* Whether the function makes that call's result the block of the C++ string that it is given. */
bool wrappers_grows_string(const struct listing *listing, const struct step *call);

/*
 * Whether a function does no more than that with the result of one of its calls. That the callee
 * allocates is not checked: the runtime asks only about calls that have led to the allocator.
 */
enum wrapper_kind {
    NO_WRAPPER,
    WRAPPER,
    /* The size is its own choice, as in a compiler's copy for one size, but it sets nothing up. */
    WRAPPER_FOR_ONE_SIZE,
    /*
     * It returns a handle, which is another block that points to this one: av_buffer_alloc. Or the
     * handle is a C++ string that it was given.
     */
    WRAPPER_WITH_HANDLE,
} wrappers_kind_of(const struct listing *listing, const struct step *call);

#endif
