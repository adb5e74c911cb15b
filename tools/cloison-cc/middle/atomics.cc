/*
 * Clang makes an atomic operation on 16 bytes one on an i128, whose operands and results go through
 * temporary variables. Those bytes may be a capability, so the operation becomes copies between
 * them.
 */
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

namespace
{

struct WideOperation : IRBuilder<> {
    Instruction &instruction;
    PointerType *capability;

    explicit WideOperation(Instruction &instruction)
        : IRBuilder<>(&instruction), instruction(instruction),
          capability(capability_type(getContext()))
    {
    }

    Value *load(Type *type, Value *place)
    {
        return CreateAlignedLoad(type, place, Align(CAPABILITY_BYTES), true);
    }

    /* The variable that an operand has just been read from. */
    Value *source_of(Value *operand)
    {
        auto *read = dyn_cast<LoadInst>(operand);
        if (!read || read->getParent() != instruction.getParent())
            unsupported(instruction, "this atomic operation on 16 bytes");
        return read->getPointerOperand();
    }

    void deliver(Value *result, Value *old)
    {
        for (Use &use : make_early_inc_range(result->uses())) {
            if (!isa<StoreInst>(use.getUser()))
                unsupported(instruction, "this atomic operation on 16 bytes");
            use.set(old);
        }
    }

    void compare_and_exchange(AtomicCmpXchgInst &exchange)
    {
        Value *place = exchange.getPointerOperand(), *old = load(capability, place);
        Value *expected = source_of(exchange.getCompareOperand());
        Value *same_bytes = CreateICmpEQ(load(getInt128Ty(), place), exchange.getCompareOperand());
        Value *is_pointer = call_pure(*this, Twine(BUILTIN_PREFIX) + "tag_get", getInt1Ty(), old);
        Value *succeeds =
            CreateSelect(is_pointer, CreateICmpEQ(old, load(capability, expected)), same_bytes);
        CreateStore(
            CreateSelect(succeeds, load(capability, source_of(exchange.getNewValOperand())), old),
            place, true);
        for (User *user : make_early_inc_range(exchange.users())) {
            auto *part = cast<ExtractValueInst>(user);
            if (part->getIndices()[0] == 0)
                deliver(part, old);
            replace(part, part->getIndices()[0] == 0 ? nullptr : succeeds);
        }
    }

    void lower()
    {
        auto *change = dyn_cast<AtomicRMWInst>(&instruction);
        if (change && change->getOperation() != AtomicRMWInst::Xchg)
            unsupported(instruction, "atomic arithmetic on a pointer or on 16 bytes");
        if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
            compare_and_exchange(*exchange);
        } else if (auto *write = dyn_cast<StoreInst>(&instruction)) {
            CreateStore(load(capability, source_of(write->getValueOperand())),
                        write->getPointerOperand(), true);
        } else {
            deliver(&instruction, load(capability, instruction.getOperand(0)));
            if (change)
                CreateStore(load(capability, source_of(change->getValOperand())),
                            change->getPointerOperand(), true);
        }
        replace(&instruction, nullptr);
    }
};

bool is_wide(const Instruction &instruction)
{
    return instruction.getAccessType()->isIntegerTy(8 * CAPABILITY_BYTES);
}

} // namespace

void lower_atomics(Function &function)
{
    std::vector<Instruction *> atomics = instructions_of(function);
    erase_if(atomics, [](Instruction *one) { return !one->isAtomic() || isa<FenceInst>(one); });
    for (Instruction *instruction : atomics) {
        if (is_wide(*instruction))
            WideOperation(*instruction).lower();
        else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(instruction))
            lowerAtomicCmpXchgInst(exchange);
        else if (auto *change = dyn_cast<AtomicRMWInst>(instruction))
            lowerAtomicRMWInst(change);
    }
}
