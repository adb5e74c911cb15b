/*
 * CHERI-RISC-V (ISAv9) in capability mode, with the L64PC128 convention: no floating-point
 * registers. The assembler lacks the capability instructions, so they are written by their fields.
 * ct1 is a capability to the arguments that are in memory, since a callee may have another stack.
 */
#include "formats/purecap/elf_abi.h"
#include "tools/cloison-cc/backend/processor.h"

namespace
{

constexpr int ZERO = 0, TEMPORARY = 31;

bool is_small(int64_t value)
{
    return value >= -2048 && value < 2048;
}

struct RiscV : Processor {
    RiscV()
    {
        triple = "riscv64-unknown-elf";
        features = "+m,+a";
        macros = {"__riscv", "__riscv_xlen=64", "__riscv_clen=128", "__riscv_float_abi_soft"};
        exact_bits = 12;
        has_floats = aligns_pairs = false;
        sign_extends_words = splits_arguments = true;
        link = 1, stack = 2, memory_arguments = 6, frame = 8, first_argument = 10;
        result_pointer = NO_REGISTER;
        caller_saved = {5, 7, 17, 16, 15, 14, 13, 12, 11, 10};
        callee_saved = {9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 8};
        scratch[0] = 28, scratch[1] = 29, scratch[2] = 30;
    }

    Passing passing(const Shape &shape) const override
    {
        return shape.size == 0                 ? Passing::Nothing
               : shape.size > CAPABILITY_BYTES ? Passing::Reference
               : shape.has_capability          ? Passing::Capabilities
                                               : Passing::Integers;
    }

    void derive(const char *name, int function, int to, int first, int second)
    {
        line(".insn r 0x5b, 0, %d, x%d, x%d, x%d # %s", function, to, first, second, name);
    }

    void inspect(const char *name, int selector, int to, int from)
    {
        derive(name, 0x7f, to, from, selector);
    }

    void set(int to, int64_t value) override
    {
        line("li x%d, %ld", to, value);
    }

    void move(int to, int from) override
    {
        if (to != from)
            inspect("cmove", 10, to, from);
    }

    void advance(int to, int from, int64_t offset) override
    {
        if (offset == 0)
            return move(to, from);
        if (is_small(offset))
            return line(".insn i 0x5b, 1, x%d, x%d, %ld # cincoffset", to, from, offset);
        set(TEMPORARY, offset);
        derive("cincoffset", 0x11, to, from, TEMPORARY);
    }

    void bound(int pointer, int64_t size) override
    {
        if (is_small(size))
            return line(".insn i 0x5b, 2, x%d, x%d, %ld # csetbounds", pointer, pointer, size);
        set(TEMPORARY, size);
        derive("csetbounds", 0x08, pointer, pointer, TEMPORARY);
    }

    void load_slot(int to, const std::string &label) override
    {
        line("1: auipc x%d, %%pcrel_hi(%s)", to, label.c_str());
        line(".insn i 0x0f, 2, x%d, %%pcrel_lo(1b)(x%d) # clc", to, to);
    }

    void access(Op op, unsigned bits, int value, int base, int64_t offset) override
    {
        if (!is_small(offset)) {
            advance(TEMPORARY, base, offset);
            base = TEMPORARY, offset = 0;
        }
        value = value == NO_REGISTER ? ZERO : value;
        if (bits == 8 * CAPABILITY_BYTES)
            return line(".insn %s, x%d, %ld(x%d) # %s", op == Op::Store ? "s 0x23, 4" : "i 0x0f, 2",
                        value, offset, base, op == Op::Store ? "csc" : "clc");
        line("%c%c%s x%d, %ld(x%d)", op == Op::Store ? 's' : 'l', "bhwd"[__builtin_ctz(bits / 8)],
             op == Op::Load && bits < 64 ? "u" : "", value, offset, base);
    }

    static const char *name_of(Op op)
    {
        static const char *const names[] = {"add",  "sub", "mul", "mulhu", "div", "divu", "rem",
                                            "remu", "and", "or",  "xor",   "sll", "srl",  "sra"};
        return names[int(op)];
    }

    static const char *suffix_of(const Step &step)
    {
        return step.bits == 32 && (step.op < Op::And || step.op > Op::Xor) ? "w" : "";
    }

    /* The conditions other than equality, in terms of "less than". */
    struct Ordering {
        bool is_unsigned, is_swapped, is_negated;

        explicit Ordering(Condition condition)
            : is_unsigned(condition >= Condition::Below), is_swapped(int(condition) % 4 < 2),
              is_negated(int(condition) % 2)
        {
        }
    };

    void test_zero(Condition condition, int to, int from)
    {
        line("%s x%d, x%d", condition == Condition::Equal ? "seqz" : "snez", to, from);
    }

    void compare(Condition condition, int to, int first, int second)
    {
        if (condition <= Condition::Unequal) {
            line("xor x%d, x%d, x%d", to, first, second);
            return test_zero(condition, to, to);
        }
        Ordering order(condition);
        line("slt%s x%d, x%d, x%d", order.is_unsigned ? "u" : "", to,
             order.is_swapped ? second : first, order.is_swapped ? first : second);
        if (order.is_negated)
            line("xori x%d, x%d, 1", to, to);
    }

    bool compare_with_constant(Condition condition, int to, int first, int64_t second)
    {
        if (condition == Condition::Less || condition == Condition::Below) {
            line("slti%s x%d, x%d, %ld", condition == Condition::Below ? "u" : "", to, first,
                 second);
            return true;
        }
        if (condition > Condition::Unequal)
            return false;
        if (second)
            line("xori x%d, x%d, %ld", to, first, second);
        test_zero(condition, to, second ? to : first);
        return true;
    }

    bool compute_with_constant(const Step &step, int to, int first, int64_t second) override
    {
        if (step.op == Op::Advance) {
            advance(to, first, second);
            return true;
        }
        if (!is_small(second))
            return false;
        if (step.op == Op::Compare)
            return compare_with_constant(step.condition, to, first, second);
        if (step.op >= Op::ShiftLeft && step.op <= Op::ShiftRightSigned)
            second &= step.bits - 1;
        else if (step.op != Op::Add && (step.op < Op::And || step.op > Op::Xor))
            return false;
        line("%si%s x%d, x%d, %ld", name_of(step.op), suffix_of(step), to, first, second);
        return true;
    }

    void extend(bool is_signed, unsigned bits, int to, int from)
    {
        if (is_signed && bits == 32)
            return line("addiw x%d, x%d, 0", to, from);
        if (!is_signed && bits < 12)
            return line("andi x%d, x%d, %d", to, from, (1 << bits) - 1);
        line("slli x%d, x%d, %u", to, from, 64 - bits);
        line("%s x%d, x%d, %u", is_signed ? "srai" : "srli", to, to, 64 - bits);
    }

    void select(int to, int condition, int chosen, int other)
    {
        if (to == condition) {
            move(TEMPORARY, condition);
            condition = TEMPORARY;
        }
        bool holds_chosen = to == chosen;
        move(to, holds_chosen ? chosen : other);
        line("%s x%d, 1f", holds_chosen ? "bnez" : "beqz", condition);
        move(to, holds_chosen ? other : chosen);
        line("1:");
    }

    void compute(const Step &step, int to, const int *inputs) override
    {
        int first = inputs[0], second = inputs[1];
        switch (step.op) {
        case Op::Compare:
            return compare(step.condition, to, first, second);
        case Op::ZeroExtend:
        case Op::SignExtend:
            return extend(step.op == Op::SignExtend, step.bits, to, first);
        case Op::Select:
            return select(to, first, second, inputs[2]);
        case Op::Advance:
            return derive("cincoffset", 0x11, to, first, second);
        case Op::SetAddress:
            return derive("csetaddr", 0x10, to, first, second);
        case Op::SetBounds:
            return derive("csetbounds", 0x08, to, first, second);
        case Op::KeepPermissions:
            return derive("candperm", 0x0d, to, first, second);
        case Op::GetAddress:
            return line("mv x%d, x%d", to, first);
        case Op::GetBase:
            return inspect("cgetbase", 2, to, first);
        case Op::GetLength:
            return inspect("cgetlen", 3, to, first);
        case Op::GetTag:
            return inspect("cgettag", 4, to, first);
        case Op::GetPermissions:
            return inspect("cgetperm", 0, to, first);
        case Op::AlignmentMask:
            return inspect("cram", 9, to, first);
        default:
            line("%s%s x%d, x%d, x%d", name_of(step.op), suffix_of(step), to, first, second);
        }
    }

    bool branch_with_constant(const Step &step, int first, int64_t second,
                              const std::string &label) override
    {
        if (second == 0)
            branch(step, first, ZERO, label);
        return second == 0;
    }

    /* The assembler lengthens one that does not reach. */
    void branch(const Step &step, int first, int second, const std::string &label) override
    {
        static const char *const names[] = {"eq", "ne",  "lt",  "ge",  "gt",
                                            "le", "ltu", "geu", "gtu", "leu"};
        line("b%s x%d, x%d, %s", names[int(step.condition)], first, second, label.c_str());
    }

    void jump(const std::string &label) override
    {
        line("j %s", label.c_str());
    }

    void dispatch(int index) override
    {
        line("slli x%d, x%d, 2", scratch[1], index);
        line("auipc x%d, 0", TEMPORARY);
        derive("cincoffset", 0x11, TEMPORARY, TEMPORARY, scratch[1]);
        line("jalr x%d, 12(x%d)", TEMPORARY, TEMPORARY);
    }

    void call_label(const std::string &label) override
    {
        line("call %s", label.c_str());
    }

    void call_pointer(int pointer) override
    {
        line("jalr x%d", pointer);
    }

    void leave() override
    {
        line("ret");
    }

    void trap() override
    {
        line("unimp");
    }

    void reserve_relocation() override
    {
        line(".pushsection __cap_relocs, \"a\"; .balign 8; .zero %zu; .popsection",
             sizeof(cap_reloc));
    }
};

} // namespace

std::unique_ptr<Processor> make_riscv()
{
    return std::make_unique<RiscV>();
}
