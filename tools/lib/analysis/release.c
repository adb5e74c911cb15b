/*
 * For a process that analyses one object after another. What does not grow with an object is left
 * behind.
 */
#include <stdlib.h>

#include "tools/lib/analysis/arch.h"
#include "tools/lib/analysis/tables.h"

void object_free(struct elf_object *object)
{
    void *parts[] = {object->dynamic_symbols.items, object->named.items, object->relocations.items,
                     object->data_pages.items, object->callees};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
    embed_release(&object->embedded);
    elf_end(object->elf);
    elf_end(object->debug_file);
    *object = (struct elf_object){0};
}

static void survey_free(struct survey *survey)
{
    list_each (gate, &survey->gates)
        free(gate->names.items);
    void *parts[] = {survey->marks,
                     survey->marks_to_come.items,
                     survey->functions.items,
                     survey->function_index,
                     survey->jumps.items,
                     survey->loops.items,
                     survey->jump_tables.items,
                     survey->frames.items,
                     survey->saves.items,
                     survey->calls_out.items,
                     survey->calls_within.items,
                     survey->caged_stores.items,
                     survey->gates.items};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
    unwind_table_free(&survey->unwind);
    arch_forget_code(survey);
}

void draft_free(struct draft *draft)
{
    survey_free(&draft->survey);
    const struct rewrite *rewrite = &draft->rewrite;
    void *parts[] = {rewrite->file,          rewrite->gates.items,    rewrite->moves.items,
                     rewrite->starts.items,  rewrite->jumps_in.items, rewrite->jumps_out.items,
                     rewrite->patched.items, draft->tables.items,     draft->strings.items};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
    *draft = (struct draft){0};
}
