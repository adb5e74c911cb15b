/* Arithmetic. Bit 5 of an instruction chooses a register over an immediate, and bit 3 a word. */
#include "tools/lib/machine/riscv/riscv.h"

struct operands {
    uint64_t a, b, unsigned_a, unsigned_b;
    unsigned width, shift;
};

static struct operands operands_of(const struct machine *m, uint32_t word)
{
    uint64_t a = get_x(m, rs1(word)), b = bit(word, 5) ? get_x(m, rs2(word)) : immediate(word);
    if (bit(word, 3))
        return (struct operands){(int32_t)a, (int32_t)b, (uint32_t)a, (uint32_t)b, 32, b % 32};
    return (struct operands){a, b, a, b, 64, b % 64};
}

#define OPERATION(name, result)                                                                    \
    static void name(struct machine *m, uint32_t word)                                             \
    {                                                                                              \
        struct operands o = operands_of(m, word);                                                  \
        set_x(m, rd(word), sign_extend(result, o.width));                                          \
    }

static __int128 wide(uint64_t value)
{
    return (int64_t)value;
}

/* clang-format off */
OPERATION(add, o.a + o.b)
OPERATION(subtract, o.a - o.b)
OPERATION(shift_left, o.a << o.shift)
OPERATION(shift_right, o.unsigned_a >> o.shift)
OPERATION(shift_right_signed, (int64_t)o.a >> o.shift)
OPERATION(less, wide(o.a) < wide(o.b))
OPERATION(less_unsigned, o.a < o.b)
OPERATION(bit_xor, o.a ^ o.b)
OPERATION(bit_or, o.a | o.b)
OPERATION(bit_and, o.a & o.b)
OPERATION(multiply, o.a * o.b)
OPERATION(multiply_high, wide(o.a) * wide(o.b) >> 64)
OPERATION(multiply_high_mixed, wide(o.a) * o.b >> 64)
OPERATION(multiply_high_unsigned, (uint128)o.a * o.b >> 64)
OPERATION(divide, o.b ? wide(o.a) / wide(o.b) : -1)
OPERATION(divide_unsigned, o.unsigned_b ? o.unsigned_a / o.unsigned_b : UINT64_MAX)
OPERATION(modulo, o.b ? wide(o.a) % wide(o.b) : o.a)
OPERATION(modulo_unsigned, o.unsigned_b ? o.unsigned_a % o.unsigned_b : o.a)
/* clang-format on */

static uint64_t upper_immediate(uint32_t word)
{
    return signed_field(word, 12, 20) << 12;
}

static void load_upper(struct machine *m, uint32_t word)
{
    set_x(m, rd(word), upper_immediate(word));
}

static void add_upper_to_pc(struct machine *m, uint32_t word)
{
    uint64_t address = get_x(m, PCC) + upper_immediate(word);
    set_c(m, rd(word),
          in_capability_mode(m)
              ? cached_with_address(&m->bounds, m->format, m->registers[PCC], address)
              : integer(address));
}

const struct instruction riscv_integer_instructions[] = {
    {"....... ..... ..... ... ..... 0110111", "lui", load_upper},
    {"....... ..... ..... ... ..... 0010111", "auipc", add_upper_to_pc},
    {"....... ..... ..... 000 ..... 001.011", "addi", add},
    {"....... ..... ..... 010 ..... 0010011", "slti", less},
    {"....... ..... ..... 011 ..... 0010011", "sltiu", less_unsigned},
    {"....... ..... ..... 100 ..... 0010011", "xori", bit_xor},
    {"....... ..... ..... 110 ..... 0010011", "ori", bit_or},
    {"....... ..... ..... 111 ..... 0010011", "andi", bit_and},
    {"000000. ..... ..... 001 ..... 0010011", "slli", shift_left},
    {"000000. ..... ..... 101 ..... 0010011", "srli", shift_right},
    {"010000. ..... ..... 101 ..... 0010011", "srai", shift_right_signed},
    {"0000000 ..... ..... 001 ..... 0.1.011", "sll", shift_left},
    {"0000000 ..... ..... 101 ..... 0.1.011", "srl", shift_right},
    {"0100000 ..... ..... 101 ..... 0.1.011", "sra", shift_right_signed},
    {"0000000 ..... ..... 000 ..... 011.011", "add", add},
    {"0100000 ..... ..... 000 ..... 011.011", "sub", subtract},
    {"0000000 ..... ..... 010 ..... 0110011", "slt", less},
    {"0000000 ..... ..... 011 ..... 0110011", "sltu", less_unsigned},
    {"0000000 ..... ..... 100 ..... 0110011", "xor", bit_xor},
    {"0000000 ..... ..... 110 ..... 0110011", "or", bit_or},
    {"0000000 ..... ..... 111 ..... 0110011", "and", bit_and},
    {"0000001 ..... ..... 000 ..... 011.011", "mul", multiply},
    {"0000001 ..... ..... 001 ..... 0110011", "mulh", multiply_high},
    {"0000001 ..... ..... 010 ..... 0110011", "mulhsu", multiply_high_mixed},
    {"0000001 ..... ..... 011 ..... 0110011", "mulhu", multiply_high_unsigned},
    {"0000001 ..... ..... 100 ..... 011.011", "div", divide},
    {"0000001 ..... ..... 101 ..... 011.011", "divu", divide_unsigned},
    {"0000001 ..... ..... 110 ..... 011.011", "rem", modulo},
    {"0000001 ..... ..... 111 ..... 011.011", "remu", modulo_unsigned},
    {0},
};

#define BY_FORM(X, operation) BY_BITS_2(X, operation, operation, 0, 0, 3, 5)
#define BY_OPERANDS(X)                                                                             \
    BY_FORM(X, add)                                                                                \
    BY_FORM(X, subtract)                                                                           \
    BY_FORM(X, shift_left)                                                                         \
    BY_FORM(X, shift_right)                                                                        \
    BY_FORM(X, shift_right_signed)                                                                 \
    BY_FORM(X, less)                                                                               \
    BY_FORM(X, less_unsigned)                                                                      \
    BY_FORM(X, bit_xor)                                                                            \
    BY_FORM(X, bit_or)                                                                             \
    BY_FORM(X, bit_and)                                                                            \
    BY_FORM(X, multiply)
VARIANTS(riscv_integer_variants, BY_OPERANDS);
