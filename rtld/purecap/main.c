#include "base/text.h"
#include "formats/purecap/bundle.h"
#include "policy/builtin.h"
#include "policy/overview.h"
#include "rtld/purecap/bind.h"
#include "rtld/purecap/blocks.h"
#include "rtld/purecap/colors.h"
#include "rtld/purecap/lifetime.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/trampoline.h"
#include "rtld/purecap/trusted_stack.h"
#include "rtld/purecap/watch.h"

struct options options;

__attribute__((noinline)) void purecap_linked(void)
{
    __asm__ volatile("" ::: "memory");
}

static const char *in_bundle(const struct bundle *bundle, uint64_t offset)
{
    return (const char *)bundle + offset;
}

static const struct policy_table *read_policy(const struct bundle *bundle, uint64_t offset,
                                              uint64_t size)
{
    if (size == 0)
        return NULL;
    const struct policy_table *policy = (const void *)in_bundle(bundle, offset);
    const char *error = policy_validate(policy, size);
    if (error)
        refuse("the policy in the boot image is damaged: %s", error);
    struct policy_place place;
    const char *key = policy_first_protection(policy, &place);
    if (key)
        refuse("%s:%u:%u: \"%s\" cannot be enforced on a CHERI target: there a compartment reaches "
               "what it holds capabilities to, no less and no more",
               policy_string(policy, place.file), place.line, place.column, key);
    for (uint32_t i = 0; i < policy->rules.count; i++) {
        place = policy_rules(policy)[i].place;
        if (policy_rules(policy)[i].kind == POLICY_PATH)
            refuse(
                "%s:%u:%u: \"paths\" cannot be enforced on a CHERI target; \"syscalls\" can keep a "
                "compartment from all files",
                policy_string(policy, place.file), place.line, place.column);
    }
    return policy;
}

void loader_main(void)
{
    const struct bundle *bundle = (const void *)(target.ram.start + BUNDLE_OFFSET);
    if (bundle->magic != BUNDLE_MAGIC || bundle->version != BUNDLE_VERSION || !bundle->file_count)
        refuse("the boot image holds no program, or is from another version of Cloison");
    target_stop_timer();
    memory_start((struct range){(uintptr_t)bundle + bundle->size, target.ram.end});
    options.audits = bundle->flags & BUNDLE_AUDIT;
    options.watches = bundle->flags & BUNDLE_WATCH;
    options.policies.builtin = policy_builtin();
    options.policies.user = read_policy(bundle, bundle->policy, bundle->policy_size);

    uint64_t first_seal = target.first_type;
    if (bundle->flags & BUNDLE_COLORED_HEAP) {
        if (!(bundle->flags & BUNDLE_HAS_COLORS) || !target.color_types)
            refuse("--heap colored: this processor has no colored capabilities");
        first_seal = colors_start(bundle->colors);
    }
    compartments_start();
    trusted_stack_start(first_seal);
    trampolines_prepare();
    blocks_start();

    objects = memory_array(struct object, bundle->file_count);
    for (const struct bundle_file *file = bundle->files; object_count < bundle->file_count;
         file++) {
        objects[object_count].policy = read_policy(bundle, file->policy, file->policy_size);
        object_load(in_bundle(bundle, file->offset), file->size, in_bundle(bundle, file->path),
                    in_bundle(bundle, file->real_path));
    }
    watch_start();
    bind_all();
    lifetime_start(in_bundle(bundle, bundle->arguments), bundle->argument_count);
}
