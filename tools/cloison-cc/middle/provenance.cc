/*
 * In clang's output an intptr_t is an i64 that takes 16 bytes in memory, and each expression is a
 * tree of values. So the capability of each one that is stored, passed or made a pointer can be
 * worked out from the pointers and the loads that it was computed from.
 */
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>

#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

/* Only the names that clang gives tell these from conversions to and from __int128. */
static bool converts(const Value *value, StringRef name, unsigned from, unsigned to)
{
    const auto *conversion = dyn_cast<CastInst>(value);
    return conversion && conversion->getSrcTy()->isIntegerTy(from) &&
           conversion->getDestTy()->isIntegerTy(to) && conversion->getName().starts_with(name);
}

bool is_intcap_store(const Value *value)
{
    return converts(value, "storedv", 64, 128);
}

namespace
{

class Provenance
{
    PointerType *capability;
    /* Null for a plain integer. */
    DenseMap<Value *, Value *> known;

    Value *of_load(LoadInst &load)
    {
        IRBuilder<> builder(&load);
        Value *pointer = builder.CreateAlignedLoad(capability, load.getPointerOperand(),
                                                   load.getAlign(), load.isVolatile());
        replace(&load, builder.CreateZExt(address_of(builder, pointer), load.getType()));
        return pointer;
    }

    Value *of_phi(PHINode &phi)
    {
        PHINode *pointer =
            PHINode::Create(capability, phi.getNumIncomingValues(), "", phi.getIterator());
        known[&phi] = pointer;
        for (BasicBlock *block : phi.blocks()) {
            int earlier = pointer->getBasicBlockIndex(block);
            pointer->addIncoming(
                earlier >= 0 ? pointer->getIncomingValue(earlier)
                             : whole(phi.getIncomingValueForBlock(block), block->getTerminator()),
                block);
        }
        return pointer;
    }

    /* The left operand's, as in CHERI C; or the right one's, if order means nothing and only it has
     * a tag. */
    Value *of_arithmetic(Instruction &operation, Instruction &result)
    {
        if (operation.getName().starts_with("sub.ptr."))
            return nullptr;
        Value *left = find(operation.getOperand(0));
        Value *right = operation.isCommutative() ? find(operation.getOperand(1)) : nullptr;
        if (!left && !right)
            return nullptr;
        IRBuilder<> builder(result.getNextNode());
        if (left && right)
            left = builder.CreateSelect(has_tag(builder, left), left, right);
        return with_address(builder, left ? left : right,
                            builder.CreateTrunc(&result, builder.getInt64Ty()));
    }

    Value *derive(Value *value)
    {
        if (auto *conversion = dyn_cast<PtrToIntOperator>(value))
            return conversion->getPointerOperand();
        if (converts(value, "loadedv", 128, 64))
            return find(cast<Instruction>(value)->getOperand(0));
        if (auto *load = dyn_cast<LoadInst>(value); load && load->getType()->isIntegerTy(128))
            return of_load(*load);
        if (is_intcap_store(value))
            return find(cast<Instruction>(value)->getOperand(0));
        /* __builtin_add_overflow and its like take one more bit where the signs are mixed. */
        if (converts(value, "", 64, 65) || converts(value, "", 65, 64))
            return find(cast<Instruction>(value)->getOperand(0));
        if (auto *member = dyn_cast<ExtractValueInst>(value);
            member && member->getType()->getScalarSizeInBits() >= 64)
            if (auto *checked = dyn_cast<WithOverflowInst>(member->getAggregateOperand()))
                return of_arithmetic(*checked, *member);
        if (!value->getType()->isIntegerTy(64))
            return nullptr;
        if (auto *phi = dyn_cast<PHINode>(value))
            return of_phi(*phi);
        if (auto *choice = dyn_cast<SelectInst>(value)) {
            Value *chosen = whole(choice->getTrueValue(), choice);
            Value *other = whole(choice->getFalseValue(), choice);
            return IRBuilder<>(choice).CreateSelect(choice->getCondition(), chosen, other);
        }
        auto *operation = dyn_cast<BinaryOperator>(value);
        return operation ? of_arithmetic(*operation, *operation) : nullptr;
    }

    Value *find(Value *value)
    {
        if (known.count(value))
            return known[value];
        bool stays = !isa<LoadInst>(value);
        Value *pointer = derive(value);
        if (stays)
            known[value] = pointer;
        return pointer;
    }

    /* A plain integer is an offset from the null capability. */
    Value *whole(Value *value, Instruction *before)
    {
        if (Value *pointer = find(value))
            return pointer;
        IRBuilder<> builder(before);
        return builder.CreatePtrAdd(ConstantPointerNull::get(capability),
                                    builder.CreateZExtOrTrunc(value, builder.getInt64Ty()));
    }

  public:
    explicit Provenance(LLVMContext &context) : capability(capability_type(context))
    {
    }

    void run(Function &function)
    {
        std::vector<WeakVH> list;
        for (Instruction *instruction : instructions_of(function))
            list.emplace_back(instruction);
        /* Loads come first, so that a variable is accessed only as a capability. */
        for (Value *instruction : list)
            if (instruction && converts(instruction, "loadedv", 128, 64))
                find(instruction);
        std::vector<std::pair<Instruction *, Value *>> conversions;
        for (Value *instruction : list) {
            if (auto *store = dyn_cast_or_null<StoreInst>(instruction)) {
                if (is_intcap_store(store->getValueOperand()))
                    store->setOperand(0, whole(store->getValueOperand(), store));
            } else if (auto *conversion = dyn_cast_or_null<IntToPtrInst>(instruction)) {
                Value *integer = conversion->getOperand(0);
                if (auto *widened = dyn_cast<CastInst>(integer);
                    widened && widened->getSrcTy()->isIntegerTy(64))
                    integer = widened->getOperand(0);
                conversions.emplace_back(conversion, whole(integer, conversion));
            }
        }
        std::vector<WeakTrackingVH> pointers;
        for (auto [conversion, pointer] : conversions)
            pointers.emplace_back(pointer);
        for (auto [entry, pointer] : zip(conversions, pointers))
            replace(entry.first, pointer);
    }
};

} // namespace

static bool reads_an_address(const Value *value)
{
    const auto *expression = dyn_cast<ConstantExpr>(value);
    return expression &&
           (isa<PtrToIntOperator>(expression) || any_of(expression->operands(), reads_an_address));
}

/* Clang has folded arithmetic on the addresses of globals into constants. */
static void unfold_constants(Instruction &user)
{
    auto *phi = dyn_cast<PHINode>(&user);
    for (Use &operand : user.operands()) {
        if (!reads_an_address(operand))
            continue;
        if (isa<PtrToIntOperator>(operand) && !operand->getType()->isIntegerTy())
            unsupported(user, "this constant intptr_t");
        Instruction *step = cast<ConstantExpr>(operand)->getAsInstruction();
        step->insertBefore(
            (phi ? phi->getIncomingBlock(operand)->getTerminator() : &user)->getIterator());
        if (phi)
            phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), step);
        else
            operand.set(step);
        unfold_constants(*step);
    }
}

/* The optimizer would widen a ptrtoint to 128 bits. */
static void read_only_addresses(Function &function)
{
    for (Instruction *instruction : instructions_of(function)) {
        IRBuilder<> builder(instruction);
        if (isa<PtrToIntInst>(instruction))
            replace(instruction,
                    builder.CreateZExtOrTrunc(address_of(builder, instruction->getOperand(0)),
                                              instruction->getType()));
    }
}

static GlobalVariable *stand_in(Source &source, uint64_t number)
{
    return source.module->getGlobalVariable(STAND_IN_PREFIX + std::to_string(number));
}

/* An aggregate that changes keeps its layout, as a packed structure. */
static Constant *with_addresses(Source &source, Constant *value)
{
    const DataLayout &layout = source.module->getDataLayout();
    if (layout.getTypeAllocSize(value->getType()) == CAPABILITY_BYTES) {
        auto *word = dyn_cast_or_null<ConstantInt>(
            ConstantFoldLoadFromConst(value, Type::getInt64Ty(value->getContext()), layout));
        if (word && word->getZExtValue() - FIRST_STAND_IN < source.stand_in_count)
            return stand_in(source, word->getZExtValue() - FIRST_STAND_IN)->getInitializer();
    }
    if (!isa<ConstantAggregate>(value))
        return value;
    std::vector<Constant *> members;
    uint64_t done = 0;
    bool has_changed = false;
    auto pad_to = [&](uint64_t offset) {
        members.push_back(Constant::getNullValue(
            ArrayType::get(Type::getInt8Ty(value->getContext()), offset - done)));
        done = offset;
    };
    for (Use &member : value->operands()) {
        if (auto *structure = dyn_cast<StructType>(value->getType()))
            pad_to(layout.getStructLayout(structure)->getElementOffset(member.getOperandNo()));
        members.push_back(with_addresses(source, cast<Constant>(member)));
        has_changed |= members.back() != member;
        done += layout.getTypeAllocSize(member->getType());
    }
    pad_to(layout.getTypeAllocSize(value->getType()));
    return has_changed ? ConstantStruct::getAnon(members, true) : value;
}

static void collect_constants(User &user, SetVector<Constant *> &seen)
{
    for (Value *operand : user.operands())
        if (isa<ConstantExpr, ConstantAggregate>(operand) && seen.insert(cast<Constant>(operand)))
            collect_constants(*cast<Constant>(operand), seen);
}

/*
 * Clang makes a constant such as (void *)-1 from 128 bits, and the optimizer would compare them
 * all. So it becomes an offset from the null capability, as any other integer does.
 */
static void rebase_numbered_pointers(Module &module)
{
    SetVector<Constant *> seen;
    for (GlobalVariable &variable : module.globals())
        collect_constants(variable, seen);
    for (Function &function : module)
        for (Instruction &instruction : instructions(function))
            collect_constants(instruction, seen);
    seen.remove_if([](Constant *one) {
        return Operator::getOpcode(one) != Instruction::IntToPtr ||
               !isa<ConstantInt>(one->getOperand(0));
    });
    IRBuilder<> builder(module.getContext());
    for (Constant *pointer : seen)
        pointer->replaceAllUsesWith(builder.CreatePtrAdd(
            Constant::getNullValue(pointer->getType()),
            builder.CreateZExtOrTrunc(pointer->getOperand(0), builder.getInt64Ty())));
}

void keep_provenance(Source &source)
{
    for (GlobalVariable &variable : source.module->globals())
        if (source.stand_in_count && variable.hasInitializer())
            variable.replaceInitializer(with_addresses(source, variable.getInitializer()));
    for (uint64_t i = 0; i < source.stand_in_count; i++)
        stand_in(source, i)->eraseFromParent();
    rebase_numbered_pointers(*source.module);
    for (Function &function : *source.module) {
        if (function.isDeclaration())
            continue;
        promote_variables(function, INFERRED_PREFIX);
        for (Instruction *instruction : instructions_of(function))
            unfold_constants(*instruction);
        Provenance(function.getContext()).run(function);
        read_only_addresses(function);
    }
}
