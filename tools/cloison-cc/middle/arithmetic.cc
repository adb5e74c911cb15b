/* Hands the arithmetic that a processor lacks to the C library's purecap/musl/arithmetic/. */
#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

namespace
{

struct Helpers : IRBuilder<> {
    Instruction &instruction;
    const Processor &processor;

    Helpers(Instruction &instruction, const Processor &processor)
        : IRBuilder<>(&instruction), instruction(instruction), processor(processor)
    {
    }

    bool is_soft(const Type *type) const
    {
        return type->isFloatingPointTy() && (!processor.has_floats || type->isFP128Ty());
    }

    static unsigned bits_of(const Type *type)
    {
        return type->getScalarSizeInBits();
    }

    Value *as_bits(Value *value)
    {
        return CreateBitCast(value, getIntNTy(bits_of(value->getType())));
    }

    /* They take and return numbers as integers. */
    Value *help(const Twine &name, const Type *format, Type *result, ArrayRef<Value *> operands)
    {
        SmallVector<Value *> arguments;
        for (Value *operand : operands)
            arguments.push_back(as_bits(operand));
        return CreateBitCast(call_pure(*this, "__soft_" + name + Twine(bits_of(format)),
                                       getIntNTy(bits_of(result)), arguments),
                             result);
    }

    Value *widened(Value *value, bool is_signed)
    {
        if (bits_of(value->getType()) > 128)
            unsupported(instruction, "this operation on an integer of over 128 bits");
        return CreateIntCast(value, getInt128Ty(), is_signed);
    }

    Value *negated(Value *value)
    {
        Type *type = value->getType();
        return CreateBitCast(CreateXor(as_bits(value), APInt::getSignMask(bits_of(type))), type);
    }

    Value *compare(FCmpInst &test)
    {
        Value *first = test.getOperand(0), *second = test.getOperand(1);
        unsigned accepted = test.getPredicate();
        if (accepted == FCmpInst::FCMP_FALSE || accepted == FCmpInst::FCMP_TRUE)
            return getInt1(accepted);
        if (is_soft(first->getType()))
            return CreateIsNotNull(CreateAnd(
                help("compare", first->getType(), getInt32Ty(), {first, second}), accepted));
        if (accepted != FCmpInst::FCMP_ONE && accepted != FCmpInst::FCMP_UEQ)
            return nullptr;
        Value *differs = CreateOr(CreateFCmpOLT(first, second), CreateFCmpOGT(first, second));
        return accepted == FCmpInst::FCMP_ONE ? differs : CreateNot(differs);
    }

    /* Null if the processor can do it. */
    Value *lower()
    {
        unsigned opcode = instruction.getOpcode();
        Type *type = instruction.getType();
        Value *first = instruction.getOperand(0),
              *second = instruction.getOperand(instruction.getNumOperands() - 1);
        Type *source = first->getType();
        bool needs_help =
            is_soft(type) || is_soft(source) || bits_of(type) > 64 || bits_of(source) > 64;
        if (opcode == Instruction::FNeg)
            return negated(first);
        if (opcode == Instruction::FCmp)
            return compare(cast<FCmpInst>(instruction));
        if (opcode == Instruction::FRem)
            return call_math(*this, "fmod", type, {first, second});
        if (!needs_help)
            return nullptr;
        switch (opcode) {
        case Instruction::FAdd:
            return help("add", type, type, {first, second});
        case Instruction::FSub:
            return help("add", type, type, {first, negated(second)});
        case Instruction::FMul:
            return help("multiply", type, type, {first, second});
        case Instruction::FDiv:
            return help("divide", type, type, {first, second});
        case Instruction::FPExt:
        case Instruction::FPTrunc:
            return help("resize" + Twine(bits_of(source)) + "_to", type, type, first);
        case Instruction::SIToFP:
            return help("from_signed", type, type, widened(first, true));
        case Instruction::UIToFP:
            return help("from_unsigned", type, type, widened(first, false));
        case Instruction::FPToSI:
        case Instruction::FPToUI:
            widened(Constant::getNullValue(type), false);
            return CreateTrunc(help("to_integer", source, getInt128Ty(), first), type);
        case Instruction::SDiv:
        case Instruction::UDiv:
        case Instruction::SRem:
        case Instruction::URem: {
            bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
            Value *quotient = CreateTrunc(
                help(is_signed ? "quotient_signed" : "quotient_unsigned", getInt128Ty(),
                     getInt128Ty(), {widened(first, is_signed), widened(second, is_signed)}),
                type);
            return opcode == Instruction::SDiv || opcode == Instruction::UDiv
                       ? quotient
                       : CreateSub(first, CreateMul(quotient, second));
        }
        default:
            return nullptr;
        }
    }
};

/* The back end searches only one register. */
void narrow_switch(SwitchInst &choice)
{
    IRBuilder<> builder(&choice);
    Value *number = builder.getInt64(0);
    std::vector<BasicBlock *> targets;
    for (auto &one : choice.cases()) {
        targets.push_back(one.getCaseSuccessor());
        number =
            builder.CreateSelect(builder.CreateICmpEQ(choice.getCondition(), one.getCaseValue()),
                                 builder.getInt64(targets.size()), number);
    }
    SwitchInst *narrow = builder.CreateSwitch(number, choice.getDefaultDest());
    for (auto [index, target] : enumerate(targets))
        narrow->addCase(builder.getInt64(index + 1), target);
    choice.eraseFromParent();
}

} // namespace

void lower_arithmetic(Function &function, const Processor &processor)
{
    for (Instruction *instruction : instructions_of(function)) {
        if (auto *choice = dyn_cast<SwitchInst>(instruction)) {
            if (choice->getCondition()->getType()->getIntegerBitWidth() > 64)
                narrow_switch(*choice);
        } else if (isa<BinaryOperator, UnaryOperator, CastInst, FCmpInst>(instruction)) {
            if (Value *value = Helpers(*instruction, processor).lower())
                replace(instruction, value);
        }
    }
}
