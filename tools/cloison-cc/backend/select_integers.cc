/* Arithmetic on integers of any width, conversions, and the processor's floating point. */
#include "tools/cloison-cc/backend/selector.h"

using namespace llvm;

static unsigned bits_of(const Value *value)
{
    return value->getType()->isPointerTy() ? 64 : value->getType()->getScalarSizeInBits();
}

/* Those of the last limb. */
static unsigned top_bits(unsigned bits)
{
    return (bits - 1) % 64 + 1;
}

static Operand extended_constant(Operand value, unsigned bits, bool is_signed)
{
    return constant(is_signed ? SignExtend64(value.value, bits)
                              : int64_t(value.value & maskTrailingOnes<uint64_t>(bits)));
}

/* From a register whose higher bits are anything. */
Operand Selector::canonical(Operand value, unsigned bits)
{
    bool is_signed = bits == 32 && processor.sign_extends_words;
    if (bits >= 64)
        return value;
    if (value.kind == Operand::Constant)
        return extended_constant(value, bits, is_signed);
    return emit(is_signed ? Op::SignExtend : Op::ZeroExtend, value, {}, bits);
}

/* From a canonical value to 64 bits. */
Operand Selector::extended(Operand value, unsigned bits, bool is_signed)
{
    if (bits >= 64 || is_signed == (bits == 32 && processor.sign_extends_words))
        return value;
    if (value.kind == Operand::Constant)
        return extended_constant(value, bits, is_signed);
    return emit(is_signed ? Op::SignExtend : Op::ZeroExtend, value, {}, bits);
}

/* Arithmetic reads only the address of a capability. */
Operand Selector::arithmetic_operand(Value *value)
{
    auto *call = dyn_cast<CallInst>(value);
    StringRef name = call ? call->getCalledOperand()->getName() : "";
    bool is_address =
        isa<PtrToAddrInst>(value) || (name.consume_front(BUILTIN_PREFIX) && name == "address_get");
    return operand_of(is_address ? cast<User>(value)->getOperand(0) : value);
}

Operand Selector::choose(Operand condition, Operand chosen, Operand other)
{
    return add({Op::Select, fresh(), {condition, chosen, other}}).result;
}

Operand Selector::compare(Condition condition, Operand first, Operand second)
{
    return add({Op::Compare, fresh(), {first, second}, 64, condition}).result;
}

static Condition condition_of(CmpInst::Predicate predicate)
{
    static const Condition conditions[] = {
        Condition::Equal, Condition::Unequal,   Condition::Above,   Condition::NotBelow,
        Condition::Below, Condition::NotAbove,  Condition::Greater, Condition::NotLess,
        Condition::Less,  Condition::NotGreater};
    return conditions[predicate - CmpInst::FIRST_ICMP_PREDICATE];
}

/* A step that lacks only its result or its targets. */
Step Selector::comparison(ICmpInst &instruction)
{
    Value *left = instruction.getOperand(0), *right = instruction.getOperand(1);
    unsigned bits = bits_of(left);
    Condition condition = condition_of(instruction.getPredicate());
    if (bits == 32 || bits == 64)
        return {Op::Compare,
                {},
                {arithmetic_operand(left), arithmetic_operand(right)},
                bits,
                condition};
    Operands first = resized(left, alignTo(bits, 64), instruction.isSigned());
    Operands second = resized(right, alignTo(bits, 64), instruction.isSigned());
    /* The highest limbs that differ decide. Only the very highest have a sign. */
    Condition lower = condition_of(instruction.getUnsignedPredicate());
    if (bits < 64)
        return {Op::Compare, {}, {first[0], second[0]}, 64, condition};
    Operand holds = compare(lower, first[0], second[0]);
    for (size_t i = 1; i < first.size(); i++) {
        Operand here = compare(i + 1 == first.size() ? condition : lower, first[i], second[i]);
        holds = choose(compare(Condition::Equal, first[i], second[i]), holds, here);
    }
    return {Op::Compare, {}, {holds, constant(0)}, 64, Condition::Unequal};
}

Operands Selector::resized(Value *value, unsigned bits, bool is_signed)
{
    Operands limbs = operands_of(value);
    unsigned from = bits_of(value);
    size_t count = divideCeil(bits, 64);
    if (bits == from)
        return limbs;
    if (bits > from) {
        Operand top = limbs.back() = extended(limbs.back(), top_bits(from), is_signed);
        if (count > limbs.size())
            limbs.resize(count,
                         is_signed ? emit(Op::ShiftRightSigned, top, constant(63)) : constant(0));
        bool keeps_sign = top_bits(bits) == 32 && processor.sign_extends_words;
        if (!is_signed || keeps_sign)
            return limbs;
    }
    limbs.resize(count);
    limbs.back() = canonical(limbs.back(), top_bits(bits));
    return limbs;
}

static Op op_of(unsigned opcode)
{
    static const std::map<unsigned, Op> ops = {{Instruction::Add, Op::Add},
                                               {Instruction::Sub, Op::Subtract},
                                               {Instruction::Mul, Op::Multiply},
                                               {Instruction::SDiv, Op::Divide},
                                               {Instruction::UDiv, Op::DivideUnsigned},
                                               {Instruction::SRem, Op::Remainder},
                                               {Instruction::URem, Op::RemainderUnsigned},
                                               {Instruction::And, Op::And},
                                               {Instruction::Or, Op::Or},
                                               {Instruction::Xor, Op::Xor},
                                               {Instruction::Shl, Op::ShiftLeft},
                                               {Instruction::LShr, Op::ShiftRight},
                                               {Instruction::AShr, Op::ShiftRightSigned},
                                               {Instruction::FAdd, Op::FloatAdd},
                                               {Instruction::FSub, Op::FloatSubtract},
                                               {Instruction::FMul, Op::FloatMultiply},
                                               {Instruction::FDiv, Op::FloatDivide},
                                               {Instruction::FCmp, Op::FloatCompare},
                                               {Instruction::FPExt, Op::FloatResize},
                                               {Instruction::FPTrunc, Op::FloatResize},
                                               {Instruction::SIToFP, Op::FloatFromSigned},
                                               {Instruction::UIToFP, Op::FloatFromUnsigned},
                                               {Instruction::FPToSI, Op::FloatToSigned},
                                               {Instruction::FPToUI, Op::FloatToUnsigned}};
    return ops.at(opcode);
}

static bool is_bitwise(Op op)
{
    return op >= Op::And && op <= Op::Xor;
}

Operands Selector::select_binary(BinaryOperator &instruction)
{
    Op op = op_of(instruction.getOpcode());
    unsigned bits = bits_of(&instruction);
    if (bits > 64)
        return select_wide(op, instruction);
    Operand first = arithmetic_operand(instruction.getOperand(0));
    Operand second = arithmetic_operand(instruction.getOperand(1));
    if (bits == 32 || bits == 64)
        return {emit(op, first, second, bits)};
    bool is_signed = op == Op::Divide || op == Op::Remainder || op == Op::ShiftRightSigned;
    first = extended(first, bits, is_signed);
    if (op != Op::ShiftRightSigned)
        second = extended(second, bits, is_signed || op == Op::Add);
    Operand result = emit(op, first, second);
    bool stays_small = is_bitwise(op) || op == Op::ShiftRight || op == Op::RemainderUnsigned;
    return {stays_small ? result : canonical(result, bits)};
}

Operands Selector::wide_sum(const Operands &first, const Operands &second, bool subtracts)
{
    Op op = subtracts ? Op::Subtract : Op::Add;
    Condition wrapped = subtracts ? Condition::Above : Condition::Below;
    Operands sum;
    Operand carry;
    for (size_t i = 0; i < first.size(); i++) {
        Operand limb = emit(op, first[i], second[i]);
        Operand next_carry = compare(wrapped, limb, first[i]);
        if (i > 0) {
            Operand carried = emit(op, limb, carry);
            next_carry = emit(Op::Or, next_carry, compare(wrapped, carried, limb));
            limb = carried;
        }
        sum.push_back(limb);
        carry = next_carry;
    }
    return sum;
}

Operands Selector::wide_product(const Operands &first, const Operands &second)
{
    size_t count = first.size();
    Operands product;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; i + j < count; j++) {
            if (!product.empty() && (first[i] == constant(0) || second[j] == constant(0)))
                continue;
            size_t position = i + j;
            Operands term(count - position, constant(0));
            term[0] = emit(Op::Multiply, first[i], second[j]);
            if (term.size() > 1)
                term[1] = emit(Op::MultiplyHigh, first[i], second[j]);
            if (product.empty())
                product = term;
            else
                copy(wide_sum(Operands(ArrayRef(product).drop_front(position)), term, false),
                     product.begin() + position);
        }
    }
    return product;
}

Operands Selector::wide_shift(Op op, const Operands &limbs, uint64_t count)
{
    int64_t size = int64_t(limbs.size());
    Operand filler =
        op == Op::ShiftRightSigned ? emit(op, limbs.back(), constant(63)) : constant(0);
    auto limb = [&](int64_t i) { return i < 0 ? constant(0) : i < size ? limbs[i] : filler; };
    Operands shifted;
    for (int64_t i = 0; i < size; i++) {
        int64_t lowest_bit = 64 * i + (op == Op::ShiftLeft ? -int64_t(count) : int64_t(count));
        Operand low = limb(lowest_bit >> 6), high = limb((lowest_bit >> 6) + 1);
        int64_t skipped = lowest_bit & 63;
        if (skipped) {
            low = emit(Op::ShiftRight, low, constant(skipped));
            if (!(high == constant(0)))
                low = emit(Op::Or, low, emit(Op::ShiftLeft, high, constant(64 - skipped)));
        }
        shifted.push_back(low);
    }
    return shifted;
}

Operands Selector::select_wide(Op op, BinaryOperator &instruction)
{
    unsigned bits = bits_of(&instruction);
    Operands first =
        resized(instruction.getOperand(0), alignTo(bits, 64), op == Op::ShiftRightSigned);
    Operands second = resized(instruction.getOperand(1), alignTo(bits, 64), false);
    auto *count = dyn_cast<ConstantInt>(instruction.getOperand(1));
    if (is_bitwise(op)) {
        for (size_t i = 0; i < first.size(); i++)
            first[i] = emit(op, first[i], second[i]);
    } else if (op == Op::Add || op == Op::Subtract) {
        first = wide_sum(first, second, op == Op::Subtract);
    } else if (op == Op::Multiply) {
        first = wide_product(first, second);
    } else if (instruction.isShift() && count) {
        first = wide_shift(op, first, count->getLimitedValue(bits));
    } else if (instruction.isShift()) {
        /* By each bit of the count in turn; the lowest six at once. */
        Op inwards = op == Op::ShiftLeft ? op : Op::ShiftRight;
        Op outwards = op == Op::ShiftLeft ? Op::ShiftRight : Op::ShiftLeft;
        Operand small = emit(Op::And, second[0], constant(63));
        Operand rest = emit(Op::Xor, small, constant(63));
        Operands neighbours = wide_shift(op, first, 64);
        for (size_t i = 0; i < first.size(); i++) {
            Operand spilled = emit(outwards, emit(outwards, neighbours[i], constant(1)), rest);
            first[i] = emit(Op::Or, emit(inwards, first[i], small), spilled);
        }
        for (int64_t step = 64; step < bits; step *= 2) {
            Operand is_set =
                compare(Condition::Unequal, emit(Op::And, second[0], constant(step)), constant(0));
            Operands moved = wide_shift(op, first, step);
            for (size_t i = 0; i < first.size(); i++)
                first[i] = choose(is_set, moved[i], first[i]);
        }
    } else {
        unsupported(*place, "a division of integers of " + Twine(bits) + " bits");
    }
    first.back() = canonical(first.back(), top_bits(bits));
    return first;
}

Operands Selector::select_cast(CastInst &instruction)
{
    Value *source = instruction.getOperand(0);
    unsigned bits = bits_of(&instruction);
    switch (instruction.getOpcode()) {
    case Instruction::ZExt:
        /* One that is known not to be negative is also sign-extended already. */
        if (instruction.hasNonNeg() && bits_of(source) == 32 && bits == 64)
            return operands_of(source);
        [[fallthrough]];
    case Instruction::Trunc:
    case Instruction::IntToPtr:
        return resized(source, bits, false);
    case Instruction::SExt:
        return resized(source, bits, true);
    case Instruction::PtrToInt:
    case Instruction::PtrToAddr: {
        Operands limbs = {canonical(emit(Op::GetAddress, operand_of(source)), bits)};
        limbs.resize(divideCeil(bits, 64), constant(0));
        return limbs;
    }
    default:
        pieces_of(instruction.getType());
        return operands_of(source);
    }
}

Operands Selector::select_float(Instruction &instruction)
{
    Op op = op_of(instruction.getOpcode());
    Value *source = instruction.getOperand(0);
    if (op == Op::FloatFromSigned || op == Op::FloatFromUnsigned)
        return {
            emit(op, resized(source, 64, op == Op::FloatFromSigned)[0], {}, bits_of(&instruction))};
    Operand first = operand_of(source);
    Operand second = op <= Op::FloatCompare ? operand_of(instruction.getOperand(1)) : Operand{};
    Operand result = emit(op, first, second, bits_of(source));
    if (auto *test = dyn_cast<FCmpInst>(&instruction))
        code.blocks[current].steps.back().detail = test->getPredicate();
    return {op >= Op::FloatToSigned ? canonical(result, bits_of(&instruction)) : result};
}
