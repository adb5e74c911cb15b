/*
 * The optimizer may turn p + (i - n) into (p + i) - n, where the first sum is so far out of bounds
 * that it loses its tag. The back end adds such offsets up before it moves the pointer, but cannot
 * see through a choice between pointers. So that becomes a choice of bases, and one of offsets.
 */
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

static GEPOperator *unchecked_step(Value *pointer)
{
    auto *step = dyn_cast<GEPOperator>(pointer);
    return step && !step->isInBounds() && !isa<ConstantPointerNull>(step->getPointerOperand())
               ? step
               : nullptr;
}

/* The phi nodes and selects that an unchecked sum reaches. */
static SetVector<Instruction *> wandering_choices(Function &function)
{
    SetVector<Value *> reached;
    SetVector<Instruction *> choices;
    for (Instruction &instruction : instructions(function)) {
        if (unchecked_step(&instruction))
            reached.insert(&instruction);
        if (isa<PHINode, SelectInst>(instruction) && any_of(instruction.operands(), unchecked_step))
            reached.insert(&instruction), choices.insert(&instruction);
    }
    for (size_t i = 0; i < reached.size(); i++)
        for (User *user : reached[i]->users())
            if (isa<PHINode, SelectInst>(user))
                reached.insert(user), choices.insert(cast<Instruction>(user));
    return choices;
}

namespace
{

/* The choices themselves stay, since adding even zero to a function's pointer takes its tag. */
struct Separation {
    SetVector<Instruction *> choices;
    DenseMap<Value *, Instruction *> sums;

    void see_through(Use &pointer)
    {
        if (auto *choice = dyn_cast<Instruction>(pointer); choice && choices.contains(choice))
            pointer.set(sum_for(choice));
    }

    /* Leaves the base in the operand, and returns the offset. */
    Value *take_offset(Use &operand, Instruction *before)
    {
        IRBuilder<> builder(before);
        Value *offset = builder.getInt64(0);
        for (GEPOperator *step; see_through(operand), (step = unchecked_step(operand));) {
            offset = builder.CreateAdd(emitGEPOffset(&builder, before->getDataLayout(), step, true),
                                       offset);
            operand.set(step->getPointerOperand());
        }
        return offset;
    }

    Instruction *sum_for(Instruction *choice)
    {
        if (Instruction *made = sums.lookup(choice))
            return made;
        LLVMContext &context = choice->getContext();
        Value *unknown = PoisonValue::get(Type::getInt64Ty(context));
        Instruction *base = choice->clone();
        base->insertBefore(choice->getIterator());
        auto *phi = dyn_cast<PHINode>(base);
        Instruction *offset = phi ? static_cast<Instruction *>(PHINode::Create(
                                        unknown->getType(), 0, "", base->getIterator()))
                                  : SelectInst::Create(base->getOperand(0), unknown, unknown, "",
                                                       base->getIterator());
        Instruction *sum = GetElementPtrInst::Create(Type::getInt8Ty(context), base, offset, "",
                                                     *base->getInsertionPointAfterDef());
        sums[choice] = sum;
        for (Use &operand : drop_begin(base->operands(), phi ? 0 : 1)) {
            BasicBlock *from = phi ? phi->getIncomingBlock(operand) : nullptr;
            Value *part = take_offset(operand, from ? from->getTerminator() : offset);
            if (from)
                cast<PHINode>(offset)->addIncoming(part, from);
            else
                offset->setOperand(operand.getOperandNo(), part);
        }
        return sum;
    }
};

} // namespace

void separate_offsets(Function &function)
{
    if (function.isDeclaration())
        return;
    /* In code that cannot be reached, a sum may be its own base. */
    EliminateUnreachableBlocks(function);
    Separation separation;
    separation.choices = wandering_choices(function);
    for (Instruction *instruction : instructions_of(function))
        if (unchecked_step(instruction))
            separation.see_through(instruction->getOperandUse(0));
}
