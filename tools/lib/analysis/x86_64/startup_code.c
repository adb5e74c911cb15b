/*
 * The compiler's start files give each object two constructors and two destructors. They only pass
 * on to a few functions of others, and a stack for them is most of what an idle library costs.
 */
#include <string.h>

#include "base/numbers.h"
#include "tools/lib/analysis/x86_64/decode.h"

#define MOST_STEPS 96
#define MOST_PATHS 8

static bool is_their_import(const struct relocation *slot)
{
    static const char *const names[] = {"__gmon_start__", "__cxa_finalize",
                                        "_ITM_registerTMCloneTable", "_ITM_deregisterTMCloneTable"};
    for (size_t i = 0; slot && slot->symbol && !slot->symbol->defined && i < COUNT_OF(names); i++)
        if (strcmp(names[i], slot->symbol->name) == 0)
            return true;
    return false;
}

bool arch_is_startup_code(const struct survey *survey, uint32_t address)
{
    const struct elf_object *object = survey->object;
    uint32_t waiting[MOST_PATHS] = {address};
    ZydisRegister import = ZYDIS_REGISTER_NONE; /* What holds one of them. */
    struct instruction next;
    for (size_t count = 1, steps = 0; count; steps++) {
        address = waiting[--count];
        if (steps == MOST_STEPS || count + 2 > MOST_PATHS || survey_function_at(survey, address) ||
            !decode(object, address, &next) || next.form->is_opaque ||
            is(&next, ZYDIS_MNEMONIC_SYSCALL))
            return false;
        if (falls_through(&next))
            waiting[count++] = next.end;
        if (next.flow == FLOW_NEXT) {
            if (is(&next, ZYDIS_MNEMONIC_MOV))
                import = next.is_rip_relative && is_their_import(slot_of(object, &next))
                             ? named_register(&next, 0)
                             : ZYDIS_REGISTER_NONE;
        } else if (next.flow != FLOW_STOP && !is_their_import(slot_of(object, &next))) {
            if (next.is_direct)
                waiting[count++] = target_of(&next);
            else if (!import || named_register(&next, 0) != import)
                return false;
        }
    }
    return true;
}
