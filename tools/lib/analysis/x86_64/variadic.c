/*
 * A variadic callee gets a copy of its caller's frame, which is slow if a large buffer is there.
 * But printf and its kind take only scalars, and each of those is put in place by an instruction of
 * its own. So the arguments are no larger than all that the caller's instructions store.
 */
#include "tools/lib/analysis/x86_64/variadic.h"

#include <string.h>

#include "base/text.h"
#include "tools/lib/analysis/x86_64/sequence.h"

static bool takes_only_scalars(const char *name)
{
    static const char *const families[] = {"open",   "fcntl",        "ioctl", "prctl", "syscall",
                                           "syslog", "__syslog_chk", "execl", "error", "mremap"};
    static const char *const endings[] = {"", "64", "at", "at64", "e", "p"};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (size_t k = 0; text_after(name, families[i]) && k < sizeof endings / sizeof *endings;
             k++)
            if (strcmp(text_after(name, families[i]), endings[k]) == 0)
                return true;
    /* libc's own, with their fortified and ISO forms: [__][isoc99_][a-z]{0,3}printf[_chk]. */
    name += strspn(name, "_");
    if (text_after(name, "isoc"))
        name += strcspn(name, "_") + (strchr(name, '_') != NULL);
    name += strspn(name, "adfnsw");
    const char *rest =
        text_after(name, "printf") ? text_after(name, "printf") : text_after(name, "canf");
    return rest && (!*rest || strcmp(rest, "_chk") == 0);
}

static const char *import_called(const struct elf_object *object, const struct instruction *call)
{
    const struct relocation *slot = slot_of(object, call);
    return slot && slot->symbol && !slot->symbol->defined ? slot->symbol->name : NULL;
}

static void take_census(const struct survey *survey, struct extent extent,
                        struct store_census *census)
{
    struct instruction instruction;
    sequence_place place = sequence_nowhere;
    census->is_taken = true;
    for (uint32_t at = extent.start; at < extent.end; at = instruction.end) {
        if (!decode_in_turn(survey, &place, at, &instruction) || instruction.form->is_opaque) {
            census->largest_frame = 0; /* So no bound is given. */
            return;
        }
        const struct form_operand *operands = operands_of(&instruction);
        bool lowers_sp = is(&instruction, ZYDIS_MNEMONIC_SUB) &&
                         whole_register(operands) == ZYDIS_REGISTER_RSP &&
                         operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
        if (lowers_sp && immediate_of(&instruction) > census->largest_frame)
            census->largest_frame = immediate_of(&instruction);
        if (instruction.form->category == ZYDIS_CATEGORY_PUSH)
            census->stored_bytes += sizeof(uint64_t);
        else if (instruction.form->visible_count && operands->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                 (operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            census->stored_bytes += (operands->size + 63) / 64 * 8;
    }
}

int64_t variadic_bound(const struct survey *survey, const struct function *caller,
                       const struct instruction *call, struct store_census *census)
{
    const char *name = import_called(survey->object, call);
    if (!name || !takes_only_scalars(name))
        return -1;
    if (!census->is_taken)
        take_census(survey, caller->extent, census);
    /* Twice, for the padding before each long double. */
    int64_t bound = 2 * census->stored_bytes;
    return bound < census->largest_frame ? bound : -1;
}
