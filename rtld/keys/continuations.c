#include "rtld/keys/continuations.h"

#include "base/hash.h"
#include "rtld/core/memory.h"
#include "rtld/core/violation.h"
#include "rtld/keys/regions.h"

/* Whoever is neither confined nor private signs as this. */
#define ANY_OTHER_SIGNER UINT64_MAX

static _Alignas(PAGE_BYTES) uint64_t secret[PAGE_BYTES / sizeof(uint64_t)];

void continuations_start(void)
{
    long filled = sys(getrandom, secret, 2 * sizeof *secret, 0);
    if (filled < 0)
        refuse("cannot choose a secret to sign jumps with: getrandom: %s", text_error(filled));
    memory_hide((uintptr_t)secret, sizeof secret);
}

static uint64_t signer_of(const struct compartment *maker)
{
    return maker->is_confined || maker->is_private ? maker->word.id : ANY_OTHER_SIGNER;
}

static uint32_t signature_of(const struct registers *registers, uint64_t activation,
                             uint64_t signer)
{
    struct {
        uint64_t signer, activation, sp;
        struct saved_registers saved;
        uintptr_t arguments[COUNT_OF(registers->arguments)];
    } text = {signer, activation, registers->sp, registers->saved, {0}};
    __builtin_memcpy(text.arguments, registers->arguments, sizeof text.arguments);
    /* A jmp_buf has no arguments. The length is hashed too, so no two texts become one. */
    size_t unused = 0;
    while (unused < COUNT_OF(text.arguments) &&
           !text.arguments[COUNT_OF(text.arguments) - 1 - unused])
        unused++;
    return (uint32_t)hash_with_secret(secret, &text, sizeof text / sizeof(uint64_t) - unused);
}

uint32_t continuation_sign(const struct registers *registers, uint64_t activation)
{
    return signature_of(registers, activation, signer_of(role_holder(context_current()->role)));
}

bool continuation_is_by(const struct continuation *target, const struct compartment *maker)
{
    return target->signature ==
           signature_of(&target->registers, target->activation, signer_of(maker));
}

const struct compartment *continuation_forger(const struct continuation *target,
                                              const struct compartment *owner)
{
    uint32_t region = range_region_at(target->source);
    for (uint32_t id = 0, count = (uint32_t)compartment_count(); id < count; id++)
        if (compartments[id].is_confined && (&compartments[id] != owner || owner->is_caged) &&
            region_level(region == NO_REGION ? REGION_COMMON : region, 2 * id) == LEVEL_WRITE)
            return &compartments[id];
    return NULL;
}

/* A program may still make one by hand, in memory that no confined compartment can write. */
void continuation_check(const struct continuation *target, const struct compartment *jumper)
{
    const struct compartment *resumed = role_holder(context_current()->role);
    if (jumper->is_caged && compartment_of(context_current()->current)->serves)
        violation_forbid("a jump into the C runtime by %s, which is caged", jumper->name);
    else if (jumper->is_caged && jumper != resumed && !target->activation)
        violation_forbid("a jump into %s by %s, which is caged: the function has returned, or has "
                         "no unwind table to tell",
                         resumed->name, jumper->name);
    if (continuation_is_by(target, resumed) ||
        (!resumed->is_private &&
         target->signature ==
             signature_of(&target->registers, target->activation, ANY_OTHER_SIGNER)))
        return;
    const struct compartment *suspect =
        jumper->is_caged || (jumper != resumed && (jumper->is_confined || resumed->is_private))
            ? jumper
            : continuation_forger(target, resumed);
    if (suspect)
        violation_forbid("a jump into %s by a jmp_buf or ucontext_t that %s could have forged: it "
                         "is not as setjmp, getcontext or makecontext left it, or its function has "
                         "returned",
                         resumed->name, suspect->name);
}
