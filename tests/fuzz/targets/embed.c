/* The table that cloison-ld embeds. All that a view names can be followed. */
#include "formats/embed/reader.h"
#include "tests/fuzz/targets/fuzz.h"

static void follow(const struct embed_view *view)
{
    for (size_t i = 0; i < view->unmatched_count; i++) {
        use_text(embed_compartment_name(view, view->unmatched[i].compartment));
        use_text(embed_string(view, view->unmatched[i].glob));
    }
    use_text(view->policy);
    for (size_t i = 0; i < view->range_count; i++) {
        const struct embed_range *range = &view->ranges[i];
        REQUIRE(embed_owner(view, range->address + range->size - 1) == range->compartment);
        if (range->compartment != EMBED_SHARED)
            use_text(embed_compartment_name(view, range->compartment));
    }
    for (size_t i = 0; i < view->function_count; i++) {
        use_text(embed_string(view, view->functions[i].name));
        use_text(embed_compartment_name(view, view->functions[i].compartment));
    }
    for (size_t i = 0; i < view->reference_count; i++) {
        const struct embed_reference *reference = &view->references[i];
        use_text(embed_string(view, reference->symbol));
        use_text(embed_compartment_name(view, reference->from));
        if (reference->to != EMBED_IMPORT)
            use_text(embed_compartment_name(view, reference->to));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *file = copy_of(data, size);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(file, size);
    struct embed_view view;
    const char *problem;
    enum embed_status status = embed_read(elf, &view, &problem);
    elf_end(elf);
    free(file);
    if (status == EMBED_FOUND)
        follow(&view);
    if (status == EMBED_INVALID)
        use_text(problem);
    embed_release(&view);
    return 0;
}
