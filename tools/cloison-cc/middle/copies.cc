/* A tag survives only if its 16 bytes are copied as one capability. */
#include <llvm/Analysis/ValueTracking.h>

#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

constexpr uint64_t MOST_ACCESSES = 16;

/* `pieces` gets each one's offset and type. False if there would be too many. */
static bool divide(MemIntrinsic &call, Align alignment,
                   std::vector<std::pair<uint64_t, Type *>> &pieces)
{
    auto *length = dyn_cast<ConstantInt>(call.getLength());
    if (!length)
        return false;
    for (uint64_t done = 0, size = length->getZExtValue(); done < size;) {
        if (pieces.size() == MOST_ACCESSES)
            return false;
        uint64_t bytes =
            std::min<uint64_t>({bit_floor(size - done), alignment.value(), CAPABILITY_BYTES});
        pieces.emplace_back(done, bytes == CAPABILITY_BYTES
                                      ? static_cast<Type *>(capability_type(call.getContext()))
                                      : Type::getIntNTy(call.getContext(), 8 * bytes));
        done += bytes;
    }
    return true;
}

/* A type that holds a pointer is aligned as one, and so is a variable that can hold one. */
static bool may_move_capabilities(const MemTransferInst &call, Align alignment)
{
    auto *length = dyn_cast<ConstantInt>(call.getLength());
    if (length && length->getZExtValue() < CAPABILITY_BYTES)
        return false;
    if (call.hasMetadata(LLVMContext::MD_tbaa_struct) && alignment < CAPABILITY_BYTES &&
        call.getDestAlign() == call.getSourceAlign() && alignment > 1)
        return false;
    return none_of(ArrayRef{call.getRawDest(), call.getRawSource()}, [](const Value *pointer) {
        const auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
        return variable && variable->getAlign() < CAPABILITY_BYTES;
    });
}

static Align alignment_of(const MemIntrinsic &call)
{
    const auto *copy = dyn_cast<MemTransferInst>(&call);
    Align alignment = call.getDestAlign().valueOrOne();
    return copy ? std::min(alignment, copy->getSourceAlign().valueOrOne()) : alignment;
}

static void lower_transfer(MemTransferInst &call)
{
    IRBuilder<> builder(&call);
    Align alignment = alignment_of(call);
    std::vector<std::pair<uint64_t, Type *>> pieces;
    if ((alignment < CAPABILITY_BYTES && may_move_capabilities(call, alignment)) ||
        !divide(call, alignment, pieces)) {
        CallInst *library = call_named(
            builder, isa<MemCpyInst>(call) ? "memcpy" : "memmove", call.getRawDest()->getType(),
            {call.getRawDest(), call.getRawSource(),
             builder.CreateZExtOrTrunc(call.getLength(), builder.getInt64Ty())});
        if (!call.isVolatile())
            library->setOnlyAccessesArgMemory();
        return replace(&call, nullptr);
    }
    /* All is read first, in case the two overlap. */
    std::vector<Value *> values;
    for (auto [offset, type] : pieces)
        values.push_back(builder.CreateAlignedLoad(
            type, builder.CreateInBoundsPtrAdd(call.getRawSource(), builder.getInt64(offset)),
            commonAlignment(alignment, offset), call.isVolatile()));
    for (auto [piece, value] : zip(pieces, values))
        builder.CreateAlignedStore(
            value, builder.CreateInBoundsPtrAdd(call.getRawDest(), builder.getInt64(piece.first)),
            commonAlignment(alignment, piece.first), call.isVolatile());
    replace(&call, nullptr);
}

static void lower_fill(MemSetInst &call)
{
    IRBuilder<> builder(&call);
    auto *byte = dyn_cast<ConstantInt>(call.getValue());
    Align alignment =
        std::min(alignment_of(call), Align(byte && byte->isZero() ? CAPABILITY_BYTES : 8));
    std::vector<std::pair<uint64_t, Type *>> pieces;
    if (!byte || !divide(call, alignment, pieces)) {
        call_named(builder, "memset", call.getRawDest()->getType(),
                   {call.getRawDest(), builder.CreateZExt(call.getValue(), builder.getInt32Ty()),
                    builder.CreateZExtOrTrunc(call.getLength(), builder.getInt64Ty())});
        pieces.clear();
    }
    for (auto [offset, type] : pieces)
        builder.CreateAlignedStore(
            type->isPointerTy()
                ? Constant::getNullValue(type)
                : builder.getInt(APInt::getSplat(type->getIntegerBitWidth(), byte->getValue())),
            builder.CreateInBoundsPtrAdd(call.getRawDest(), builder.getInt64(offset)),
            commonAlignment(alignment, offset));
    replace(&call, nullptr);
}

void lower_copy(MemIntrinsic &call)
{
    if (auto *fill = dyn_cast<MemSetInst>(&call))
        lower_fill(*fill);
    else
        lower_transfer(cast<MemTransferInst>(call));
}

void protect_copies(Function &function)
{
    for (Instruction *instruction : instructions_of(function))
        if (auto *call = dyn_cast<MemTransferInst>(instruction))
            if (may_move_capabilities(*call, alignment_of(*call)))
                lower_transfer(*call);
}
