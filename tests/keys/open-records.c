/* ./main CASE: libone forges what the allocator lets it write, or misuses its own blocks. */
#include <malloc.h>

#include "rtld/heap/lock.h"
#include "tests/support/harness.h"

/* Its slots are a power of two, so even the first blocks lie in its own pool. */
#define SIZE 120
#define SLOT_BYTES 128

char *one_allocate(void);
void one_misuse(const char *how, char *block, char *programs);

#if IN_ONE
char *one_allocate(void)
{
    char *volatile block = malloc(SIZE);
    return block;
}

static uintptr_t origin_of(const char *block)
{
    return align_down((uintptr_t)block, ZONE_BYTES) +
           pool_origin_in_zone(slab_pool_index(SIZE), true);
}

static uint32_t slot_of(const char *block)
{
    return (uint32_t)(((uintptr_t)block - origin_of(block)) / SLOT_BYTES);
}

static volatile union record *record_of(const char *block)
{
    volatile union record *record =
        (union record *)(origin_of(block) - PAGE_BYTES) - 1 - slot_of(block);
    CHECK(record->state == BLOCK_LIVE && record->extent == SIZE);
    return record;
}

static NOINLINE void release(char *block)
{
    OPAQUE(block);
    free(block);
    KEEP_FRAME();
}

static void forge_hints(struct slot_hints forged)
{
    struct heap_hints *hints = context_current()->thread->heap->hints;
    for (size_t row = 0; row < HINT_ROWS; row++)
        hints->rows[row][slab_pool_index(SIZE)] = forged;
}

void one_misuse(const char *how, char *block, char *programs)
{
    static char *fresh;
    fresh = one_allocate();
    uint32_t unused = slot_of(block) + 100;
    if (strcmp(how, "recent") == 0)
        forge_hints((struct slot_hints){.recent_count = 1, .recent = {unused}});
    if (strcmp(how, "range") == 0)
        forge_hints((struct slot_hints){.range = {{unused, UINT32_MAX}}});
    if (strcmp(how, "far") == 0)
        forge_hints((struct slot_hints){{{UINT32_MAX - 1, UINT32_MAX}}, .recent_count = 1U << 30});
    if (strcmp(how, "size") == 0)
        record_of(block)->extent = MIB;
    if (strcmp(how, "site") == 0)
        record_of(block)->allocated = (1U << SITE_BITS) - 1;
    /* The program's block was allocated just before, and this is as if it had been here. */
    if (strcmp(how, "owner") == 0)
        record_of(block)->allocated--;
    if (strcmp(how, "others") == 0)
        *((volatile uint64_t *)(origin_of(programs) - PAGE_BYTES) - 1 - slot_of(programs)) = 0;
    if (strcmp(how, "overrun") == 0)
        ((volatile char *)block)[SIZE] = 0;
    /* The first call makes the site known. */
    release(fresh);
    if (strcmp(how, "theirs") == 0)
        release(programs);
    if (strcmp(how, "overrun") == 0 || strcmp(how, "twice") == 0)
        release(block);
    if (strcmp(how, "twice") == 0)
        release(block);
}
#endif

#if IN_MAIN
static NOINLINE char *allocate(void)
{
    char *volatile block = malloc(SIZE);
    return block;
}

static NOINLINE void resize(char *block)
{
    char *volatile moved = realloc(block, 2L * SIZE);
    free(moved);
}

static bool are_neighbours(const char *left, const char *right)
{
    return labs(left - right) < 200L * SLOT_BYTES;
}

int main(int count, char **words)
{
    CHECK(count == 2);
    char *own = allocate(), *block = one_allocate();
    CHECK(!are_neighbours(own, block));
    one_misuse(words[1], block, own);
    CHECK(!are_neighbours(allocate(), block));
    CHECK(malloc_usable_size(block) < SLOT_BYTES);
    /* A forged site would have the library's bytes copied among the program's blocks. */
    resize(own);
    if (strcmp(words[1], "site") == 0 || strcmp(words[1], "owner") == 0)
        resize(block);
    puts("reached");
}
#endif
