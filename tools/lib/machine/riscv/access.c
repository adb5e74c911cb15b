/* Loads, stores and atomics, and the checks on each of them. */
#include "tools/lib/machine/riscv/riscv.h"

#define TAGS_IN_A_LINE 4

struct access {
    unsigned authority, size;
    uint64_t address;
    bool must_be_aligned;
};

/* A table that cannot be read retracts every color. */
bool riscv_is_retracted(const struct machine *m, struct capability capability)
{
    uint64_t color = object_type(m, capability), byte;
    return is_color(m, color) &&
           (!memory_read_integer(&m->memory, m->controls[COLOR_TABLE] + color / 8, 1, &byte) ||
            bit(byte, color % 8));
}

__attribute__((noinline, flatten)) void riscv_authorize_slowly(struct machine *m,
                                                               unsigned authority, uint64_t address,
                                                               unsigned size, uint64_t permissions)
{
    struct capability capability = m->registers[authority];
    if (!capability.tag)
        riscv_violation(m, VIOLATES_TAG, authority, address);
    if (!is_plain(m, capability)) {
        if (is_sealed(m, capability) || (permissions & PERMIT_EXECUTE))
            riscv_violation(m, VIOLATES_SEAL, authority, address);
        if (riscv_is_retracted(m, capability))
            riscv_violation(m, VIOLATES_COLOR, authority, address);
    }
    /* The violations are numbered as the permissions are, and the lowest is reported. */
    uint64_t missing = permissions & ~permissions_of(m->format, capability);
    if (missing)
        riscv_violation(m, VIOLATES_EXECUTE + __builtin_ctzll(missing / PERMIT_EXECUTE), authority,
                        address);
    if (!cached_bounds_hold(&m->bounds, m->format, capability, address, size))
        riscv_violation(m, VIOLATES_BOUNDS, authority, address);
}

static void check(struct machine *m, struct access access, uint64_t permissions)
{
    riscv_authorize(m, access.authority, access.address, access.size, permissions);
    if ((access.must_be_aligned || access.size >= CAPABILITY_BYTES) && access.address % access.size)
        riscv_trap(m, permissions & PERMIT_STORE ? CAUSE_STORE_ALIGNMENT : CAUSE_LOAD_ALIGNMENT,
                   access.address);
}

static uint64_t needed_to_store(const struct machine *m, struct access access,
                                struct capability value)
{
    if (access.size != CAPABILITY_BYTES || !value.tag)
        return PERMIT_STORE;
    return PERMIT_STORE | PERMIT_STORE_CAPABILITY |
           (permits(m->format, value, PERMIT_GLOBAL) ? 0 : PERMIT_STORE_LOCAL);
}

static struct capability load(struct machine *m, struct access access, bool is_signed)
{
    struct capability value;
    check(m, access, PERMIT_LOAD);
    if (!bus_load(m, access.address, access.size, &value))
        riscv_trap(m, CAUSE_LOAD_ACCESS, access.address);
    if (is_signed)
        value.address = sign_extend(value.address, 8 * access.size);
    return tagged_only_if(
        value.tag && permits(m->format, m->registers[access.authority], PERMIT_LOAD_CAPABILITY),
        value);
}

static void store(struct machine *m, struct access access, struct capability value)
{
    check(m, access, needed_to_store(m, access, value));
    if (!bus_store(m, access.address, access.size, value))
        riscv_trap(m, CAUSE_STORE_ACCESS, access.address);
}

static struct access through(const struct machine *m, uint32_t word, bool uses_capability,
                             unsigned size, uint64_t offset)
{
    return (struct access){uses_capability ? rs1(word) : DDC, size, get_x(m, rs1(word)) + offset,
                           false};
}

static struct access by_mode(const struct machine *m, uint32_t word, unsigned size, uint64_t offset)
{
    return through(m, word, in_capability_mode(m), size, offset);
}

static void load_integer(struct machine *m, uint32_t word)
{
    struct access access = by_mode(m, word, 1 << field(word, 12, 2), immediate(word));
    set_c(m, rd(word), load(m, access, !bit(word, 14)));
}

static void load_capability(struct machine *m, uint32_t word)
{
    set_c(m, rd(word), load(m, by_mode(m, word, CAPABILITY_BYTES, immediate(word)), false));
}

static void store_register(struct machine *m, uint32_t word)
{
    uint64_t offset = signed_field(word, 25, 7) << 5 | rd(word);
    store(m, by_mode(m, word, 1 << funct3(word), offset), m->registers[rs2(word)]);
}

static void reserve(struct machine *m, struct access access, unsigned destination)
{
    access.must_be_aligned = true;
    set_c(m, destination, load(m, access, true));
    m->reservation = access.address;
    m->reserved_bytes = access.size;
}

static void store_if_reserved(struct machine *m, struct access access, unsigned source,
                              unsigned outcome)
{
    access.must_be_aligned = true;
    check(m, access, needed_to_store(m, access, m->registers[source]));
    bool succeeds = m->reserved_bytes && m->reservation == access.address;
    if (succeeds)
        store(m, access, m->registers[source]);
    m->reserved_bytes = 0;
    set_x(m, outcome, !succeeds);
}

static void load_reserved(struct machine *m, uint32_t word)
{
    reserve(m, by_mode(m, word, 1 << funct3(word), 0), rd(word));
}

static void store_conditional(struct machine *m, uint32_t word)
{
    store_if_reserved(m, by_mode(m, word, 1 << funct3(word), 0), rs2(word), rd(word));
}

/* Five bits choose these forms: reserved, through a capability and not DDC, then the width. */
static void load_explicitly(struct machine *m, uint32_t word)
{
    unsigned form = rs2(word), width = form % 8;
    if (!bit(form, 4))
        set_c(m, rd(word), load(m, through(m, word, bit(form, 3), 1 << width % 4, 0), width < 4));
    else if (width == 7)
        set_c(m, rd(word), load(m, through(m, word, bit(form, 3), CAPABILITY_BYTES, 0), false));
    else
        reserve(m, through(m, word, bit(form, 3), 1 << width, 0), rd(word));
}

static void store_explicitly(struct machine *m, uint32_t word)
{
    unsigned form = rd(word);
    struct access access = through(m, word, bit(form, 3), 1 << form % 8, 0);
    if (bit(form, 4))
        store_if_reserved(m, access, rs2(word), rs2(word));
    else
        store(m, access, m->registers[rs2(word)]);
}

static uint64_t combine(unsigned operation, uint64_t old, uint64_t operand)
{
    bool is_less = bit(operation, 1) ? old < operand : (int64_t)old < (int64_t)operand;
    const uint64_t logical[] = {old + operand, old ^ operand, old | operand, old & operand};
    return operation < 4 ? logical[operation] : is_less != bit(operation, 0) ? old : operand;
}

static void atomic(struct machine *m, uint32_t word)
{
    struct access access = by_mode(m, word, 1 << funct3(word), 0);
    struct capability value = m->registers[rs2(word)];
    access.must_be_aligned = true;
    check(m, access, PERMIT_LOAD | needed_to_store(m, access, value));
    struct capability old = load(m, access, true);
    if (!bit(word, 27))
        value.address =
            combine(field(word, 29, 3), old.address, sign_extend(value.address, 8 * access.size));
    store(m, access, value);
    set_c(m, rd(word), old);
}

static void load_tags(struct machine *m, uint32_t word)
{
    struct access line = through(m, word, true, TAGS_IN_A_LINE * CAPABILITY_BYTES, 0);
    check(m, line, PERMIT_LOAD | PERMIT_LOAD_CAPABILITY);
    uint64_t tags = 0;
    for (uint64_t i = 0; i < TAGS_IN_A_LINE; i++) {
        struct access one = through(m, word, true, CAPABILITY_BYTES, i * CAPABILITY_BYTES);
        tags |= (uint64_t)load(m, one, false).tag << i;
    }
    set_x(m, rd(word), tags);
}

const struct instruction riscv_access_instructions[] = {
    {"....... ..... ..... 0.. ..... 0000011", "load", load_integer},
    {"....... ..... ..... 10. ..... 0000011", "lbu/lhu", load_integer},
    {"....... ..... ..... 110 ..... 0000011", "lwu", load_integer},
    {"....... ..... ..... 010 ..... 0001111", "lc", load_capability},
    {"....... ..... ..... 0.. ..... 0100011", "store", store_register},
    {"....... ..... ..... 100 ..... 0100011", "sc", store_register},
    {"00010.. 00000 ..... 0.. ..... 0101111", "lr", load_reserved},
    {"00010.. 00000 ..... 100 ..... 0101111", "lr.c", load_reserved},
    {"00011.. ..... ..... 0.. ..... 0101111", "sc.b/h/w/d", store_conditional},
    {"00011.. ..... ..... 100 ..... 0101111", "sc.c", store_conditional},
    {"00001.. ..... ..... 01. ..... 0101111", "amoswap", atomic},
    {"00001.. ..... ..... 100 ..... 0101111", "amoswap.c", atomic},
    {"...00.. ..... ..... 01. ..... 0101111", "amo", atomic},
    {"1111101 ..0.. ..... 000 ..... 1011011", "load/lr.ddc/cap", load_explicitly},
    {"1111101 0.10. ..... 000 ..... 1011011", "lbu/lhu.ddc/cap", load_explicitly},
    {"1111101 0.110 ..... 000 ..... 1011011", "lwu.ddc/cap", load_explicitly},
    {"1111101 1.100 ..... 000 ..... 1011011", "lr.c.ddc/cap", load_explicitly},
    {"1111101 1.111 ..... 000 ..... 1011011", "lc.ddc/cap", load_explicitly},
    {"1111100 ..... ..... 000 ..0.. 1011011", "store.ddc/cap", store_explicitly},
    {"1111100 ..... ..... 000 ..100 1011011", "sc.ddc/cap", store_explicitly},
    {"1111111 10010 ..... 000 ..... 1011011", "cloadtags", load_tags},
    {0},
};

#define BY_SIZE(X)                                                                                 \
    BY_BITS_3(X, load_integer, load, 0, 0, 12, 13, 14)                                             \
    BY_BITS_0(X, load_capability, load_capability, 0, 0, )                                         \
    BY_BITS_2(X, store_register, store, 1 << 14, 0, 12, 13)                                        \
    BY_BITS_0(X, store_register, store_capability, 7 << 12, 4 << 12, )
VARIANTS(riscv_access_variants, BY_SIZE);
