/*
 * The analysis of an ELF object. It refuses the file, or makes a plan that stays inside the object.
 *
 * The analysis is written for a process that ends after one file, so this catches its refusals and
 * frees what it leaves.
 */
#include <sanitizer/allocator_interface.h>
#include <setjmp.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/functions.h"
#include "tests/fuzz/targets/fuzz.h"
#include "tools/lib/analysis/tables.h"
#include "tools/lib/analysis/x86_64/forms.h"

#define BLOCK_BITS 14

static jmp_buf on_refusal;
static struct {
    char *bytes;
    size_t size;
} file;

/* An open hash table of what is allocated, on this thread, while a file is being analysed. */
static const volatile void *blocks[1 << BLOCK_BITS];
static _Thread_local bool is_recording;

static void replace(const volatile void *key, const volatile void *from, const volatile void *to)
{
    size_t slot = hash_slot((uintptr_t)key, BLOCK_BITS);
    for (size_t tried = 0; tried < COUNT_OF(blocks); tried++, slot = (slot + 1) % COUNT_OF(blocks))
        if (blocks[slot] == from) {
            blocks[slot] = to;
            return;
        }
}

static void on_malloc(const volatile void *block, size_t size)
{
    (void)size;
    if (is_recording)
        replace(block, NULL, block);
}

static void on_free(const volatile void *block)
{
    if (is_recording)
        replace(block, block, NULL);
}

__attribute__((constructor)) static void install_hooks(void)
{
    /* The table is kept from one input to the next, so it must not be freed with the first. */
    function_entries();
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

__attribute__((no_sanitize("coverage"))) static void free_the_rest(void)
{
    is_recording = false;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (blocks[i]) {
            free((void *)blocks[i]);
            blocks[i] = NULL;
        }
}

void __wrap_refuse(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_vformat_line(line, "", format, arguments);
    va_end(arguments);
    longjmp(on_refusal, 1);
}

/* The sanitizer would not see a read past the end of a mapped file. */
Elf *__wrap_elf_begin(int fd, Elf_Cmd command, Elf *parent)
{
    (void)fd, (void)command, (void)parent;
    return elf_memory(file.bytes, file.size);
}

#define ROW(type, table) ((const type *)(draft->tables.items + plan->tables[table].offset) + i)

/* The runtime maps and writes where these say. */
static void check_plan(const struct draft *draft)
{
    const struct plan *plan = &draft->plan;
    for (size_t i = 0; i < plan->tables[PLAN_SEGMENTS].count; i++) {
        const struct plan_segment *segment = ROW(struct plan_segment, PLAN_SEGMENTS);
        REQUIRE((uint64_t)segment->address + segment->size <= plan->size);
        REQUIRE(segment->file_offset % PAGE_BYTES == 0);
        REQUIRE(segment->file_offset + segment->size <= align_up(file.size, PAGE_BYTES));
    }
    for (size_t i = 0; i < plan->tables[PLAN_GATES].count; i++) {
        const struct plan_gate *gate = ROW(struct plan_gate, PLAN_GATES);
        REQUIRE(gate->function < plan->size && gate->stub < draft->rewrite.gates.count);
    }
    for (size_t i = 0; i < plan->tables[PLAN_SLEEPERS].count; i++) {
        const struct plan_sleeper *sleeper = ROW(struct plan_sleeper, PLAN_SLEEPERS);
        REQUIRE(sleeper->function < plan->size);
        REQUIRE(sleeper->function % PAGE_BYTES + sleeper->offset + sleeper->size +
                    sleeper->filler <=
                PAGE_BYTES);
    }
    for (size_t i = 0; i < plan->tables[PLAN_JUMPS_IN].count; i++)
        REQUIRE(*ROW(uint32_t, PLAN_JUMPS_IN) + sizeof(int32_t) <= plan->size);
    for (size_t i = 0; i < plan->tables[PLAN_JUMPS_OUT].count; i++)
        REQUIRE(*ROW(uint32_t, PLAN_JUMPS_OUT) + sizeof(int32_t) <= draft->rewrite.gates.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct elf_object object;
    static struct draft draft;
    is_recording = true;
    file.bytes = copy_of(data, file.size = size);
    if (!setjmp(on_refusal)) {
        object_read(&object, -1, "input");
        draft_plan(&draft, &object,
                   size % 2 ? VARIANT_EVERY_SYSCALL | VARIANT_FOR_CAGES : VARIANT_USUAL, size % 4);
        check_plan(&draft);
    }
    free_the_rest();
    forms_forget();
    return 0;
}
