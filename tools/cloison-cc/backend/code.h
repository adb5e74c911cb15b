/*
 * A function as a list of steps that both targets have, on any number of registers.
 *
 * Every register holds a capability; an integer is one without a tag. Floating-point numbers are
 * kept as their bits. An integer of under 64 bits is zero-extended, except that a target may keep
 * those of 32 bits sign-extended.
 */
#ifndef CLOISON_CC_BACKEND_CODE_H
#define CLOISON_CC_BACKEND_CODE_H

#include <cstdint>
#include <string>
#include <vector>

constexpr int CAPABILITY_BYTES = 16;

enum class Op {
    /* Integers, of `bits` 32 or 64. */
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Compare,
    /* From the lowest `bits`. */
    ZeroExtend,
    SignExtend,
    /* Capabilities. */
    Move,
    Select,
    Advance,
    SetAddress,
    SetBounds,
    KeepPermissions,
    GetAddress,
    GetBase,
    GetLength,
    GetTag,
    GetPermissions,
    AlignmentMask,
    /* Numbers of `bits` 32 or 64, where the processor has them. */
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatCompare,
    FloatResize,
    FloatFromSigned,
    FloatFromUnsigned,
    FloatToSigned,
    FloatToUnsigned,
    /* From here on, a step matters even if its result is not used. */
    Load,
    LoadSigned,
    Store,
    SetStack,
    Enter,
    Call,
    Return,
    Jump,
    Branch,
    Table,
    Trap,
};

/* Each is next to its opposite. */
enum class Condition {
    Equal,
    Unequal,
    Less,
    NotLess,
    Greater,
    NotGreater,
    Below,
    NotBelow,
    Above,
    NotAbove,
};

inline Condition opposite(Condition condition)
{
    return Condition(int(condition) ^ 1);
}

struct Operand {
    enum Kind {
        None,
        Virtual,
        /* These are made afresh at each use, and so hold no register. */
        Constant,
        Slot,         /* What the numbered slot of the GOT holds. */
        Local,        /* The numbered local variable, with its bounds. */
        Frame,        /* An offset among the locals, with the stack's bounds. */
        Outgoing,     /* An offset from the stack pointer, where arguments are put. */
        OutgoingSize, /* The room that those take. */
        /* Places that the calling convention or the allocator chooses. */
        Register,
        Spill,
        FloatRegister,
        FloatRegisterHigh,
    } kind = None;
    int64_t value = 0;

    bool operator==(const Operand &other) const
    {
        return kind == other.kind && value == other.value;
    }
};

inline Operand constant(int64_t value)
{
    return {Operand::Constant, value};
}

struct Copy {
    Operand to, from;
};

struct Step {
    Op op;
    Operand result = {};
    Operand inputs[3] = {};
    unsigned bits = 64;
    Condition condition = Condition::Equal;
    int64_t detail = 0; /* An access's offset, or the relations that FloatCompare accepts. */
    /* The copies of each list happen at once. */
    std::vector<Copy> before = {}, after = {};
    std::vector<unsigned> targets = {};
    std::string callee = {}; /* A label, if the first input is None. */
};

/* The bits of FloatCompare's detail, which are LLVM's. */
enum Relation {
    RELATION_EQUAL = 1,
    RELATION_GREATER = 2,
    RELATION_LESS = 4,
    RELATION_UNORDERED = 8,
};

struct Block {
    std::vector<Step> steps;
    unsigned loop_depth = 0;
};

struct LocalVariable {
    int64_t offset, size;
};

/* From the stack pointer up, a frame holds arguments, saved registers, spills and locals. */
struct Code {
    std::string label;
    std::vector<Block> blocks;
    std::vector<unsigned> order;
    unsigned virtual_count = 0, spill_count = 0;
    std::vector<LocalVariable> locals;
    int64_t local_bytes = 0, outgoing_bytes = 0;
    bool moves_stack = false;
    std::vector<int> saved_registers;
};

/* Calls `visit(operand, is_written)`, for those that are read first. */
template <typename Visitor> void each_operand(Step &step, Visitor visit)
{
    for (Operand &input : step.inputs)
        visit(input, false);
    for (Copy &copy : step.before)
        visit(copy.from, false);
    for (Copy &copy : step.before)
        visit(copy.to, true);
    for (Copy &copy : step.after)
        visit(copy.to, true);
    visit(step.result, true);
}

struct Processor;

void remove_unused_steps(Code &code);
/* Replaces each Virtual by a Register or a Spill. */
void allocate_registers(Code &code, const Processor &processor);
void write_code(const Code &code, Processor &processor);

#endif
