/*
 * Morello in C64, with the AAPCS64-cap convention. Loads and stores keep their A64 encodings, and
 * take a capability for the base. The assembler lacks the capability instructions, so they are
 * written as words. c9 covers all the arguments that are in memory, since a callee may have another
 * stack.
 */
#include <cstdlib>

#include "tools/cloison-cc/backend/processor.h"

namespace
{

constexpr int STACK = 31, ZERO = 31, TEMPORARY = 17;
constexpr uint64_t MOST_FLOATS = 4, MOST_CAPABILITIES = 2;

const char *const condition_names[] = {"eq", "ne", "lt", "ge", "gt", "le", "lo", "hs", "hi", "ls"};

char width(unsigned bits)
{
    return bits <= 32 ? 'w' : 'x';
}

char precision(unsigned bits)
{
    return bits == 32 ? 's' : 'd';
}

bool is_small(int64_t value)
{
    return value > -4096 && value < 4096;
}

/* The simplest of the masks that a logical instruction can hold. */
bool is_run_of_ones(uint64_t value, unsigned bits)
{
    uint64_t all = ~uint64_t(0) >> (64 - bits);
    auto is_run = [](uint64_t run) { return ((run + (run & -run)) & run) == 0; };
    value &= all;
    return value != 0 && value != all && (is_run(value) || is_run(value ^ all));
}

struct Morello : Processor {
    Morello()
    {
        triple = "aarch64-none-elf";
        features = "+fp-armv8,+neon";
        macros = {"__aarch64__", "__AARCH64EL__", "__ARM_FEATURE_C64"};
        exact_bits = 14;
        has_floats = aligns_pairs = true;
        sign_extends_words = splits_arguments = false;
        first_argument = 0, result_pointer = 8, memory_arguments = 9, frame = 29, link = 30;
        stack = STACK;
        caller_saved = {10, 11, 12, 13, 18, 7, 6, 5, 4, 3, 2, 1, 0};
        callee_saved = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
        scratch[0] = 14, scratch[1] = 15, scratch[2] = 16;
    }

    Passing passing(const Shape &shape) const override
    {
        if (shape.size == 0)
            return Passing::Nothing;
        if (shape.float_bytes && shape.size <= MOST_FLOATS * shape.float_bytes)
            return Passing::Floats;
        if (!shape.has_capability)
            return shape.size <= 16 ? Passing::Integers : Passing::Reference;
        return shape.size <= MOST_CAPABILITIES * CAPABILITY_BYTES && !shape.has_data_in_upper_half
                   ? Passing::Capabilities
                   : Passing::Reference;
    }

    void word(const char *name, uint32_t opcode, int to, int first, int second = 0)
    {
        line(".inst 0x%08x // %s %d, %d", opcode | second << 16 | first << 5 | to, name, to, first);
    }

    void set(int to, int64_t value) override
    {
        uint16_t filler = value < 0 ? 0xffff : 0;
        bool has_started = false;
        for (int shift = 0; shift < 64; shift += 16) {
            uint16_t part = value >> shift;
            if (part == filler && (has_started || shift < 48))
                continue;
            if (has_started)
                line("movk x%d, %u, lsl %d", to, part, shift);
            else
                line("mov%c x%d, %u, lsl %d", filler ? 'n' : 'z', to, part ^ filler, shift);
            has_started = true;
        }
    }

    void move(int to, int from) override
    {
        if (to != from)
            word("cpy", 0xc2c1d000, to, from);
    }

    void advance(int to, int from, int64_t offset) override
    {
        if (offset == 0)
            return move(to, from);
        if (is_small(offset))
            return word(offset < 0 ? "sub" : "add",
                        0x02000000 | (offset < 0) << 23 | std::abs(offset) << 10, to, from);
        set(TEMPORARY, offset);
        word("add", 0xc2a06000, to, from, TEMPORARY);
    }

    void bound(int pointer, int64_t size) override
    {
        bool is_scaled = size >= 64 && size % 16 == 0;
        int64_t count = is_scaled ? size / 16 : size;
        if (count < 64)
            return word("scbnds", 0xc2c03800 | count << 15 | is_scaled << 14, pointer, pointer);
        set(TEMPORARY, size);
        word("scbnds", 0xc2c00000, pointer, pointer, TEMPORARY);
    }

    /*
     * C64's adrp is A64's with the top bit of the offset set, which the linker does for an address
     * 4 GiB lower. The slots lie after the code.
     */
    void load_slot(int to, const std::string &label) override
    {
        line("adrp x%d, %s - 0x100000000", to, label.c_str());
        line(".reloc ., R_AARCH64_LDST128_ABS_LO12_NC, %s", label.c_str());
        word("ldr", 0xc2400000, to, to);
    }

    void access(Op op, unsigned bits, int value, int base, int64_t offset) override
    {
        int64_t bytes = bits / 8;
        bool is_scaled = offset >= 0 && offset % bytes == 0 && offset / bytes < 4096;
        if (!is_scaled && (offset < -256 || offset >= 256)) {
            advance(TEMPORARY, base, offset);
            base = TEMPORARY, offset = 0, is_scaled = true;
        }
        uint32_t direction = op == Op::Store ? 0 : op == Op::Load ? 1 : 2;
        uint32_t opcode = bytes == CAPABILITY_BYTES
                              ? (is_scaled ? 0xc2000000 : 0xa2000000)
                              : __builtin_ctzl(bytes) << 30 | 0x38000000 | is_scaled << 24;
        opcode |= direction << 22 | (is_scaled ? offset / bytes << 10 : (offset & 0x1ff) << 12);
        word(op == Op::Store ? "str" : "ldr", opcode, value == NO_REGISTER ? ZERO : value, base);
    }

    static const char *name_of(Op op)
    {
        static const char *const names[] = {"add",  "sub", "mul", "umulh", "sdiv", "udiv", "sdiv",
                                            "udiv", "and", "orr", "eor",   "lsl",  "lsr",  "asr"};
        return names[int(op)];
    }

    void compare(const Step &step, int first, int second)
    {
        line("cmp %c%d, %c%d", width(step.bits), first, width(step.bits), second);
    }

    bool compare_with_constant(const Step &step, int first, int64_t second)
    {
        second = step.bits == 32 ? int32_t(second) : second;
        if (is_small(second))
            line("%s %c%d, %ld", second < 0 ? "cmn" : "cmp", width(step.bits), first,
                 std::abs(second));
        return is_small(second);
    }

    bool compute_with_constant(const Step &step, int to, int first, int64_t second) override
    {
        char w = width(step.bits);
        int64_t as_signed = step.bits == 32 ? int32_t(second) : second;
        if (step.op == Op::Advance)
            advance(to, first, second);
        else if (step.op == Op::Compare && compare_with_constant(step, first, second))
            line("cset w%d, %s", to, condition_names[int(step.condition)]);
        else if (step.op == Op::Add && is_small(as_signed))
            line("%s %c%d, %c%d, %ld", as_signed < 0 ? "sub" : "add", w, to, w, first,
                 std::abs(as_signed));
        else if (step.op >= Op::And && step.op <= Op::Xor && is_run_of_ones(second, step.bits))
            line("%s %c%d, %c%d, 0x%lx", name_of(step.op), w, to, w, first,
                 step.bits == 32 ? uint32_t(second) : uint64_t(second));
        else if (step.op >= Op::ShiftLeft && step.op <= Op::ShiftRightSigned)
            line("%s %c%d, %c%d, %ld", name_of(step.op), w, to, w, first, second & (step.bits - 1));
        else
            return false;
        return true;
    }

    void move_float(Operand to, Operand from) override
    {
        if (to.kind == Operand::FloatRegister)
            line("fmov d%ld, x%ld", to.value, from.value);
        else if (to.kind == Operand::FloatRegisterHigh)
            line("ins v%ld.d[1], x%ld", to.value, from.value);
        else if (from.kind == Operand::FloatRegister)
            line("fmov x%ld, d%ld", to.value, from.value);
        else
            line("umov x%ld, v%ld.d[1]", to.value, from.value);
    }

    /* In v16 and v17, which hold nothing between steps. */
    void compute_float(const Step &step, int to, const int *inputs)
    {
        static const char *const arithmetic[] = {"fadd", "fsub", "fmul", "fdiv"};
        /* By the relations that they accept. No condition accepts just 6 or 9. */
        static const char *const relations[] = {"",   "eq", "gt", "ge", "mi", "ls", "",  "vc",
                                                "vs", "",   "hi", "pl", "lt", "le", "ne"};
        char p = precision(step.bits), w = width(step.bits);
        unsigned result_bits = step.bits;
        if (step.op != Op::FloatFromSigned && step.op != Op::FloatFromUnsigned)
            line("fmov %c16, %c%d", p, w, inputs[0]);
        if (step.op <= Op::FloatCompare)
            line("fmov %c17, %c%d", p, w, inputs[1]);
        switch (step.op) {
        case Op::FloatCompare:
            line("fcmp %c16, %c17", p, p);
            return line("cset w%d, %s", to, relations[step.detail]);
        case Op::FloatToSigned:
        case Op::FloatToUnsigned:
            return line("fcvtz%c x%d, %c16", step.op == Op::FloatToSigned ? 's' : 'u', to, p);
        case Op::FloatFromSigned:
        case Op::FloatFromUnsigned:
            line("%ccvtf %c16, x%d", step.op == Op::FloatFromSigned ? 's' : 'u', p, inputs[0]);
            break;
        case Op::FloatResize:
            result_bits = step.bits == 32 ? 64 : 32;
            line("fcvt %c16, %c16", precision(result_bits), p);
            break;
        default:
            line("%s %c16, %c16, %c17", arithmetic[int(step.op) - int(Op::FloatAdd)], p, p, p);
        }
        line("fmov %c%d, %c16", width(result_bits), to, precision(result_bits));
    }

    void compute(const Step &step, int to, const int *inputs) override
    {
        int first = inputs[0], second = inputs[1];
        char w = width(step.bits);
        if (step.op >= Op::FloatAdd)
            return compute_float(step, to, inputs);
        switch (step.op) {
        case Op::Remainder:
        case Op::RemainderUnsigned:
            line("%s %c%d, %c%d, %c%d", name_of(step.op), w, TEMPORARY, w, first, w, second);
            return line("msub %c%d, %c%d, %c%d, %c%d", w, to, w, TEMPORARY, w, second, w, first);
        case Op::Compare:
            compare(step, first, second);
            return line("cset w%d, %s", to, condition_names[int(step.condition)]);
        case Op::ZeroExtend:
        case Op::SignExtend:
            return line("%cbfx x%d, x%d, 0, %u", step.op == Op::SignExtend ? 's' : 'u', to, first,
                        step.bits);
        case Op::Select:
            line("cmp w%d, 0", first);
            return word("csel ne", 0xc2c01c00, to, second, inputs[2]);
        case Op::Advance:
            return word("add", 0xc2a06000, to, first, second);
        case Op::SetAddress:
            return word("scvalue", 0xc2c04000, to, first, second);
        case Op::SetBounds:
            return word("scbnds", 0xc2c00000, to, first, second);
        case Op::KeepPermissions:
            line("mvn x%d, x%d", TEMPORARY, second);
            return word("clrperm", 0xc2c0a000, to, first, TEMPORARY);
        case Op::GetAddress:
            return line("mov x%d, x%d", to, first);
        case Op::GetBase:
            return word("gcbase", 0xc2c01000, to, first);
        case Op::GetLength:
            return word("gclen", 0xc2c03000, to, first);
        case Op::GetTag:
            return word("gctag", 0xc2c09000, to, first);
        case Op::GetPermissions:
            return word("gcperm", 0xc2c0d000, to, first);
        case Op::AlignmentMask:
            return word("rrmask", 0xc2c73000, to, first);
        default:
            line("%s %c%d, %c%d, %c%d", name_of(step.op), w, to, w, first, w, second);
        }
    }

    bool branch_with_constant(const Step &step, int first, int64_t second,
                              const std::string &label) override
    {
        if (second == 0 && step.condition <= Condition::Unequal)
            line("%s %c%d, %s", step.condition == Condition::Equal ? "cbz" : "cbnz",
                 width(step.bits), first, label.c_str());
        else if (compare_with_constant(step, first, second))
            line("b.%s %s", condition_names[int(step.condition)], label.c_str());
        else
            return false;
        return true;
    }

    void branch(const Step &step, int first, int second, const std::string &label) override
    {
        compare(step, first, second);
        line("b.%s %s", condition_names[int(step.condition)], label.c_str());
    }

    void jump(const std::string &label) override
    {
        line("b %s", label.c_str());
    }

    /* The lowest bit of the address keeps the processor in C64. */
    void dispatch(int index) override
    {
        line("adr x%d, . + 17", TEMPORARY);
        word("add lsl 2", 0xc2a06800, TEMPORARY, TEMPORARY, index);
        word("seal", 0xc2c33000, TEMPORARY, TEMPORARY);
        word("br", 0xc2c21000, 0, TEMPORARY);
    }

    void call_label(const std::string &label) override
    {
        line("bl %s", label.c_str());
    }

    void call_pointer(int pointer) override
    {
        word("blr", 0xc2c23000, 0, pointer);
    }

    void leave() override
    {
        word("ret", 0xc2c25000, 0, link);
    }

    void trap() override
    {
        line("udf 0");
    }
};

} // namespace

std::unique_ptr<Processor> make_morello()
{
    return std::make_unique<Morello>();
}
