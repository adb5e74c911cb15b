/* Extensions of C that are refused, or are put in other terms before the optimizer sees them. */
#include <llvm/IR/InlineAsm.h>

#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

/* An empty statement only holds back the optimizer. */
static bool is_barrier(const CallBase &call)
{
    const auto *assembly = cast<InlineAsm>(call.getCalledOperand());
    return isa<CallInst>(call) && StringRef(assembly->getAsmString()).trim().empty();
}

static void check_type(const Instruction &instruction, const Type *type)
{
    if (type->isVectorTy())
        unsupported(instruction, "a vector type");
    if (type->isHalfTy() || type->isBFloatTy())
        unsupported(instruction, "a floating-point type of 16 bits");
}

static void check_instruction(const Instruction &instruction)
{
    check_type(instruction, instruction.getType());
    for (const Value *operand : instruction.operands())
        check_type(instruction, operand->getType());
    if (isa<VAArgInst>(instruction))
        unsupported(instruction, "__builtin_va_arg that was not expanded by its preprocessor");
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (call && call->isInlineAsm() && !is_barrier(*call))
        unsupported(instruction, "inline assembly");
    if (isa<InvokeInst>(instruction))
        unsupported(instruction, "a cleanup under -fexceptions");
    if (call && call->getIntrinsicID() == Intrinsic::frameaddress)
        unsupported(instruction, "__builtin_frame_address");
    if (call && call->getIntrinsicID() == Intrinsic::returnaddress)
        unsupported(instruction, "__builtin_return_address");
    if (call && call->isMustTailCall())
        unsupported(instruction, "the attribute 'musttail'");
    if (call && call->getCallingConv() != CallingConv::C)
        unsupported(instruction, "another calling convention");
}

void check_constructs(Module &module)
{
    if (!module.getModuleInlineAsm().empty()) {
        errs() << module.getSourceFileName()
               << ": error: cloison-cc cannot compile assembly at file scope\n";
        exit(1);
    }
    for (const GlobalIFunc &function : module.ifuncs())
        unsupported(function, "the attribute 'ifunc'");
    for (const Function &function : module) {
        if (function.hasFnAttribute(Attribute::Naked))
            unsupported(function, "the attribute 'naked'");
        for (const Instruction &instruction : instructions(function))
            check_instruction(instruction);
    }
}

void lower_labels(Function &function)
{
    IRBuilder<> builder(function.getContext());
    DenseMap<BasicBlock *, ConstantInt *> numbers;
    for (BasicBlock &block : function) {
        BlockAddress *label = BlockAddress::lookup(&block);
        if (!label)
            continue;
        ConstantInt *number = builder.getInt64(numbers.size() + 1);
        numbers[&block] = number;
        label->replaceAllUsesWith(
            builder.CreatePtrAdd(Constant::getNullValue(label->getType()), number));
        label->destroyConstant();
    }
    for (Instruction *instruction : instructions_of(function)) {
        auto *jump = dyn_cast<IndirectBrInst>(instruction);
        if (!jump)
            continue;
        BasicBlock *nowhere = BasicBlock::Create(function.getContext(), "", &function);
        builder.SetInsertPoint(nowhere);
        builder.CreateIntrinsic(Intrinsic::trap, {});
        builder.CreateUnreachable();
        builder.SetInsertPoint(jump);
        SwitchInst *choice = builder.CreateSwitch(address_of(builder, jump->getAddress()), nowhere);
        for (BasicBlock *target : jump->successors())
            if (ConstantInt *number = numbers.lookup(target);
                choice->findCaseValue(number) == choice->case_default())
                choice->addCase(number, target);
        jump->eraseFromParent();
    }
}

/* The input that shares its register with the numbered result. */
static Value *input_for(CallInst &call, unsigned result, Type *type)
{
    auto constraints = cast<InlineAsm>(call.getCalledOperand())->ParseConstraints();
    for (const InlineAsm::ConstraintInfo &output : constraints) {
        if (output.Type != InlineAsm::isOutput || output.isIndirect || result-- > 0)
            continue;
        if (!output.hasMatchingInput())
            break;
        Value *input =
            call.getArgOperand(count_if(ArrayRef(constraints).take_front(output.MatchingInput),
                                        [](const auto &earlier) { return earlier.hasArg(); }));
        if (input->getType() == type)
            return input;
    }
    unsupported(call, "inline assembly with an output that is not also an input");
}

void lower_barriers(Function &function)
{
    for (Instruction &instruction : instructions(function)) {
        auto *member = dyn_cast<ExtractValueInst>(&instruction);
        auto *call = dyn_cast<CallInst>(member ? member->getAggregateOperand() : &instruction);
        Type *type = instruction.getType();
        if (call && call->isInlineAsm() && !type->isVoidTy() && !type->isStructTy())
            instruction.replaceAllUsesWith(
                input_for(*call, member ? member->getIndices()[0] : 0, type));
    }
}
