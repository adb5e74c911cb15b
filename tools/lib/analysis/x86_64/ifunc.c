/* Finds the functions that an IFUNC resolver chooses between: those whose address it mentions. */
#include "tools/lib/analysis/x86_64/decode.h"

#define LONGEST_RESOLVER 256

// NOLINTNEXTLINE(misc-no-recursion): one level, for a helper that the resolver calls
static void each_mention(const struct survey *survey, uint32_t address,
                         void (*found)(uint32_t, void *), void *argument, bool follow_calls)
{
    const struct elf_object *object = survey->object;
    const struct function *function = survey_function_at(survey, address);
    uint32_t end = function ? function->extent.end : address + LONGEST_RESOLVER;
    struct instruction instruction;
    for (; address < end && decode(object, address, &instruction); address = instruction.end) {
        uint32_t target = target_of(&instruction);
        const struct relocation *slot = object_relocation_at(object, target);
        if (instruction.is_rip_relative && instruction.flow == FLOW_NEXT)
            found(slot ? slot->target : target, argument);
        else if (instruction.is_direct && follow_calls &&
                 survey_function_at(survey, target) != function)
            each_mention(survey, target, found, argument, false);
        else if (object_is_position_dependent(object) && !instruction.is_direct)
            found(object_address(object, (uint64_t)immediate_of(&instruction)), argument);
    }
}

void arch_each_choice(const struct survey *survey, uint32_t resolver,
                      void (*found)(uint32_t address, void *argument), void *argument)
{
    each_mention(survey, resolver, found, argument, true);
}
