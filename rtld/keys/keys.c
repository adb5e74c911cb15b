#include "rtld/keys/keys.h"

#include "launch/session.h"
#include "policy/glob.h"
#include "policy/shares.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/keys/continuations.h"
#include "rtld/keys/regions.h"

/* What the loader has not made read-only. */
static void trust_own_data(void)
{
    uintptr_t base = (uintptr_t)&__ehdr_start;
    const Elf64_Phdr *segment = (const Elf64_Phdr *)(base + __ehdr_start.e_phoff);
    while (segment->p_type != PT_GNU_RELRO)
        segment++;
    uintptr_t start = base + segment->p_vaddr + segment->p_memsz;
    memory_trust(start, (uintptr_t)_end - start);
}

void keys_start(void)
{
    keys_guard_everyone = session_has_private(session, &session->start);
    keys_have_cages = policy_uses(session_policy(session), POLICY_CAGED);
    if (!session_needs_keys(session, &session->start))
        return;
    if (!keyring_start())
        refuse("the policy's \"%s\" needs protection keys, which this %s",
               keys_guard_everyone ? "private" : "confined",
               arch_has_keys() ? "process may not allocate" : "processor or kernel does not offer");
    keys_are_on = true;
    long error = arch_start_keys();
    if (error)
        refuse("cannot protect the runtime's code: mprotect: %s", text_error(error));
    trust_own_data();
    memory_trust((uintptr_t)session, sizeof *session + session->policy_size);
    continuations_start();
    regions_start();
}

void keys_begin_guarding(void)
{
    if (!keys_are_on)
        return;
    syscall_filter_turn_on();
    /* Start-up ends here, and the runtime is left for the first time. */
    thread_self()->syscall_selector = SELECTOR_BLOCKS;
}

bool keys_entered_by(const struct trusted_frame *frame, const char *const *globs)
{
    const struct object *object = frame ? object_with_stub(frame->entered) : NULL;
    const char *name = object ? object_function_name(object, frame->entered) : "";
    while (*globs && !policy_glob_match(*globs, name))
        globs++;
    return *globs;
}

bool keys_is_in_dlopen(void)
{
    static const char *const door[] = {"_dlerror_run", NULL};
    const struct context *context = context_current();
    return compartment_of(context->current)->serves && context->top > context->bottom &&
           keys_entered_by(context->top, door);
}

struct trusted_frame *keys_client_frame(void)
{
    const struct context *context = context_current();
    for (struct trusted_frame *frame = context->top; frame > context->bottom; frame--) {
        if (frame_flags(frame) & FRAME_SIGNAL)
            break;
        if (!compartment_of(frame->caller)->serves)
            return frame;
    }
    return NULL;
}

/* A tail call leaves no return address, so the function that made it stands for the site. */
uintptr_t keys_site_under(const struct trusted_frame *entry, uintptr_t return_address)
{
    if (return_address != trampolines.landing)
        return return_address;
    uintptr_t body = entry->entered;
    const struct object *object = object_with_stub(body);
    return object ? object->base + object_gate_at(object, body)->function + 1 : 0;
}

uintptr_t keys_call_site(struct trusted_frame *frame)
{
    return frame ? keys_site_under(frame_before(frame), frame->saved.return_address) : 0;
}

bool keys_is_libcs_own_call(uintptr_t site)
{
    return (role_holder(context_current()->role)->word.tag & TAG_HAS_ALL_RIGHTS) &&
           compartment_at(site) == libc_compartment();
}
