/*
 * Seeded random programs, with random capabilities in the registers. One machine takes every
 * shortcut. Its twin steps each instruction alone, with no bounds known. They must stay alike.
 */
#include <stdlib.h>

#include "tools/lib/machine/core.h"

#define PROGRAM_WORDS 12
#define POOL 24
#define AREA_BYTES 512 /* Of code and data, with a page's end in the middle. */

extern const struct instruction riscv_integer_instructions[], riscv_jump_instructions[],
    riscv_access_instructions[], riscv_capability_instructions[], riscv_system_instructions[],
    morello_integer_instructions[], morello_branch_instructions[], morello_access_instructions[],
    morello_atomic_instructions[], morello_capability_instructions[], morello_system_instructions[];

/* Numbered as in riscv.h and morello.h, which cannot both be included. */
enum {
    RISCV_DDC = 33,
    RISCV_VECTOR = 36,
    RISCV_INTERRUPTS = 2,
    RISCV_STATUS = 1,
    RISCV_COLOR_TABLE = 6,
    RISCV_COLOR_THRESHOLD = 7,
    MORELLO_LAST_DDC = 38,
    MORELLO_PSTATE = 0,
    MORELLO_CPACR = 5,
};

static struct capability pool[POOL];
static uint64_t area;

static uint64_t any(void)
{
    return (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ random();
}

static struct capability at(const struct capability_format *format, uint64_t address)
{
    return with_address(format, root_capability(format), address);
}

static struct capability any_capability(const struct capability_format *format)
{
    uint64_t length = random() % 4 ? any() % AREA_BYTES : any() >> random() % 64;
    struct capability capability =
        with_length(format, at(format, area + random() % 24 * 16), length, false);
    switch (random() % 10) {
    case 0:
        return without_permissions(format, capability, 1 << random() % 18);
    case 1:
        return with_type(format, capability, random() % 2 ? random() % 5 : ~(random() % 16));
    case 2:
        return (struct capability){any() >> random() % 64, any(), true};
    default:
        return capability;
    }
}

static struct capability any_register(const struct capability_format *format)
{
    struct capability capability = pool[random() % POOL];
    switch (random() % 8) {
    case 0:
        return integer(random() % 64 - 16);
    case 1:
        return integer(any() >> random() % 64);
    case 2:
        capability.address = (uint64_t)bounds_of(format, capability).top - random() % 20 + 2;
        return capability;
    default:
        capability.address += random() % 8 * 16 - 16;
        return capability;
    }
}

static uint32_t any_instruction(bool is_morello)
{
    static const struct instruction *const tables[][6] = {
        {riscv_integer_instructions, riscv_jump_instructions, riscv_access_instructions,
         riscv_access_instructions, riscv_capability_instructions, riscv_system_instructions},
        {morello_integer_instructions, morello_branch_instructions, morello_access_instructions,
         morello_capability_instructions, morello_atomic_instructions, morello_system_instructions},
    };
    const struct instruction *table = tables[is_morello][random() % 21 / 4];
    size_t count = 1;
    while (table[count].pattern)
        count++;
    /* Mostly zeros, so that offsets are often small enough to stay in bounds. */
    int rarity = random() % 2 ? 2 : 6;
    uint32_t word = 0;
    for (const char *next = table[random() % count].pattern; *next; next++)
        if (*next != ' ')
            word = word << 1 | (*next == '.' ? random() % rarity == 0 : *next == '1');
    return is_morello || random() % 8 ? word : (uint32_t)any();
}

static void set_modes(struct machine *m)
{
    struct capability *pcc = &m->registers[REGISTER_PCC];
    if (m->format->is_morello) {
        m->controls[MORELLO_PSTATE] = random() % 16 << 28 | (random() % 4 != 0) << 26 | 5;
        m->controls[MORELLO_CPACR] = random() % 8 ? 15 << 18 : random() % 16 << 18;
        *pcc = without_permissions(m->format, *pcc, random() % 2 * 2);
        return;
    }
    pcc->metadata ^= (uint64_t)(random() % 4 != 0)
                     << (type_position(m->format) + m->format->type_bits);
    m->registers[RISCV_VECTOR] = at(m->format, area);
    m->controls[RISCV_STATUS] = random() % 2 << 3;
    m->controls[RISCV_INTERRUPTS] = 1 << 7;
    m->controls[RISCV_COLOR_TABLE] = area;
    m->controls[RISCV_COLOR_THRESHOLD] = m->format == &colored_format ? 12 : 0;
}

/* The same for the same seed. */
static void set_up(struct machine *m, unsigned seed)
{
    const struct capability_format *format = m->format;
    srandom(seed);
    uint64_t start = area + random() % 2 * (AREA_BYTES / 2 - 24);
    memory_write_capability(&m->memory, area + random() % 32 * 16, any_register(format));
    for (uint64_t i = 0; i < PROGRAM_WORDS; i++) {
        uint32_t word = any_instruction(format->is_morello);
        memory_write(&m->memory, start + 4 * i, &word, sizeof word);
    }
    for (int i = 0; i <= (format->is_morello ? MORELLO_LAST_DDC : RISCV_DDC); i++)
        m->registers[i] = any_register(format);
    m->registers[format->is_morello ? 31 : 0] = integer(0);
    m->registers[REGISTER_PCC] =
        with_length(format, at(format, start), random() % 4 ? AREA_BYTES : random() % 32, false);
    set_modes(m);
    timer_set(m, machine_time(m) + random() % (4 * PROGRAM_WORDS));
    machine_clear_breakpoints(m);
    machine_break_at(m, start + random() % (4 * PROGRAM_WORDS) * 4);
    m->has_stopped = false;
}

static uint64_t mix(uint64_t sum, uint64_t value)
{
    sum = (sum ^ value) * 0x9e3779b97f4a7c15;
    return sum ^ sum >> 32;
}

static uint64_t mix_capability(uint64_t sum, struct capability capability)
{
    return mix(mix(mix(sum, capability.address), capability.metadata), capability.tag);
}

static uint64_t state_of(const struct machine *m, enum machine_stop stop)
{
    uint64_t sum = mix(mix(mix(stop, m->instructions), m->fault.address), m->fault.syndrome);
    for (int i = 0; i < MAX_REGISTERS; i++)
        sum = mix(mix_capability(sum, m->registers[i]), m->controls[i]);
    struct capability stored;
    for (uint64_t offset = 0; offset < 2 * AREA_BYTES; offset += CAPABILITY_BYTES)
        if (machine_read_capability(m, area + offset, &stored))
            sum = mix_capability(sum, stored);
    return sum;
}

static enum machine_stop run_with_no_shortcut(struct machine *m)
{
    enum machine_stop stop = MACHINE_LIMIT;
    for (int i = 0; i < PROGRAM_WORDS && stop == MACHINE_LIMIT; i++) {
        memset(&m->bounds, 0, sizeof m->bounds);
        stop = machine_run(m, 1);
    }
    return stop;
}

static void compare(enum machine_isa isa, unsigned trials, FILE *trace)
{
    struct machine *quick = machine_new(isa, NULL), *slow = machine_new(isa, NULL);
    machine_trace(slow, trace);
    area = quick->processor->image + MEMORY_PAGE_BYTES - AREA_BYTES / 2;
    uint64_t sum = 0;
    for (unsigned seed = 1; seed <= trials; seed++) {
        srandom(~seed);
        for (int i = 0; i < (seed == 1 ? POOL : seed % 8 == 0); i++)
            pool[(seed / 8 + i) % POOL] = any_capability(quick->format);
        set_up(quick, seed);
        set_up(slow, seed);
        /* A store must then copy the page that the code is in. */
        struct machine *sharer = seed % 64 == 0 ? machine_clone(quick) : NULL;
        uint64_t state = state_of(quick, machine_run(quick, PROGRAM_WORDS));
        if (state != state_of(slow, run_with_no_shortcut(slow))) {
            printf("processor %d: the machines differ after program %u\n", isa, seed);
            exit(1);
        }
        machine_free(sharer);
        sum = mix(sum, state);
    }
    printf("processor %d: %lu instructions, state %016lx\n", isa, quick->instructions, sum);
}

/* A store that makes a copy of a shared page must reach the code that runs from it. */
static void check_rewriting(void)
{
    const uint32_t add_one = 0x00138393, add_two = 0x00238393; /* To t2. */
    const uint32_t program[] = {add_one, 0x00532423 /* sw t0, 8(t1) */, add_one};
    struct machine *m = machine_new(MACHINE_RISCV, NULL);
    memory_write(&m->memory, RISCV_IMAGE, program, sizeof program);
    m->registers[REGISTER_PCC].address = m->registers[6].address = RISCV_IMAGE;
    m->registers[5].address = add_two;
    machine_clone(m);
    machine_run(m, 3);
    if (m->registers[7].address != 3) {
        puts("an instruction ran after it was overwritten");
        exit(1);
    }
}

int main(int count, char **words)
{
    check_rewriting();
    FILE *trace = fopen("/dev/null", "w");
    for (enum machine_isa isa = MACHINE_RISCV; count == 2 && isa <= MACHINE_RISCV_COLORED; isa++)
        compare(isa, strtoul(words[1], NULL, 10), trace);
    return count != 2;
}
