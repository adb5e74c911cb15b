/* What the functions of cloison.h do without Cloison. Under it, their gates lead to the runtime. */
#include <cloison.h>
#include <stdlib.h>

const char *cloison_current(void)
{
    return "";
}

void *cloison_seal(void *pointer)
{
    return pointer;
}

void *cloison_unseal(void *handle)
{
    return handle;
}

void *cloison_shared_alloc(size_t size, const char *peer)
{
    (void)peer;
    return calloc(1, size);
}

void *dl_c18n_get_trusted_stack(uintptr_t pc)
{
    (void)pc;
    return NULL;
}

void dl_c18n_unwind_trusted_stack(void *sp, void *handle)
{
    (void)sp;
    (void)handle;
}

int dl_c18n_is_trampoline(uintptr_t pc, void *handle)
{
    (void)pc;
    (void)handle;
    return 0;
}

void *dl_c18n_pop_trusted_stack(struct dl_c18n_compart_state *state, void *handle)
{
    (void)state;
    (void)handle;
    return NULL;
}

uintptr_t dl_c18n_get_trampoline_target(const void *address)
{
    (void)address;
    return 0;
}
