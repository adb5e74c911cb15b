/*
 * Clang makes an atomic operation on 16 bytes one on an i128. Those bytes may be a capability, so
 * they are moved as one, and its tag decides whether arithmetic is on an address or on all of them.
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

    Value *load(Value *place)
    {
        return CreateAlignedLoad(capability, place, Align(CAPABILITY_BYTES), true);
    }

    Value *reinterpreted(Value *value, Type *type)
    {
        Value *memory = new AllocaInst(capability, CAPABILITY_SPACE, "",
                                       instruction.getFunction()->getEntryBlock().begin());
        CreateStore(value, memory);
        return CreateLoad(type, memory);
    }

    Value *bits_of(Value *pointer)
    {
        return reinterpreted(pointer, getInt128Ty());
    }

    /* The capability that an operand was made from. */
    Value *whole(Value *operand)
    {
        if (auto *conversion = dyn_cast<PtrToIntOperator>(operand))
            return conversion->getPointerOperand();
        if (auto *read = dyn_cast<LoadInst>(operand); read && read->getAlign() >= CAPABILITY_BYTES)
            return IRBuilder<>(read).CreateLoad(capability, read->getPointerOperand());
        return reinterpreted(operand, capability);
    }

    Value *changed(Value *old, Value *bits)
    {
        return CreateSelect(has_tag(*this, old),
                            with_address(*this, old, CreateTrunc(bits, getInt64Ty())),
                            reinterpreted(bits, capability));
    }

    /* Hands `value` to the users of `result`, of which one may repeat the arithmetic. */
    void deliver(Value *result, Value *value)
    {
        for (Use &use : make_early_inc_range(result->uses())) {
            auto *user = cast<Instruction>(use.getUser());
            use.set(isa<StoreInst>(user) ? value : bits_of(value));
            if (isa<IntToPtrInst>(user))
                replace(user, value);
            else if (isa<BinaryOperator>(user))
                deliver_sum(*user, value);
        }
    }

    void deliver_sum(Instruction &sum, Value *old)
    {
        InsertPointGuard guard(*this);
        SetInsertPoint(&sum);
        deliver(&sum, changed(old, Insert(sum.clone())));
    }

    void compare_and_exchange(AtomicCmpXchgInst &exchange)
    {
        Value *old = load(exchange.getPointerOperand());
        Value *expected = whole(exchange.getCompareOperand());
        Value *same_bytes = CreateICmpEQ(bits_of(old), bits_of(expected));
        Value *succeeds =
            CreateSelect(has_tag(*this, old), CreateICmpEQ(old, expected), same_bytes);
        CreateStore(CreateSelect(succeeds, whole(exchange.getNewValOperand()), old),
                    exchange.getPointerOperand(), true);
        for (User *user : make_early_inc_range(exchange.users())) {
            auto *part = cast<ExtractValueInst>(user);
            if (part->getIndices()[0] == 0)
                deliver(part, old);
            replace(part, part->getIndices()[0] == 0 ? nullptr : succeeds);
        }
    }

    void modify(AtomicRMWInst &change)
    {
        Value *old = load(change.getPointerOperand()), *operand = change.getValOperand();
        Value *fresh = change.getOperation() == AtomicRMWInst::Xchg
                           ? whole(operand)
                           : changed(old, buildAtomicRMWValue(change.getOperation(), *this,
                                                              bits_of(old), operand));
        CreateStore(fresh, change.getPointerOperand(), true);
        deliver(&change, old);
    }

    void lower()
    {
        if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
            compare_and_exchange(*exchange);
        else if (auto *change = dyn_cast<AtomicRMWInst>(&instruction))
            modify(*change);
        else if (auto *write = dyn_cast<StoreInst>(&instruction))
            CreateStore(whole(write->getValueOperand()), write->getPointerOperand(), true);
        else
            deliver(&instruction, load(instruction.getOperand(0)));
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
