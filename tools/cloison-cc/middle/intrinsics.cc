/* Puts LLVM's intrinsic functions in terms of plain instructions and the C library. */
#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

namespace
{

struct Expansion : IRBuilder<> {
    IntrinsicInst &call;
    Value *first, *second;
    Type *type;
    unsigned bits;

    explicit Expansion(IntrinsicInst &call)
        : IRBuilder<>(&call), call(call), first(call.arg_size() ? call.getArgOperand(0) : nullptr),
          second(call.arg_size() > 1 ? call.getArgOperand(1) : nullptr),
          type(first ? first->getType() : nullptr), bits(type ? type->getScalarSizeInBits() : 0)
    {
    }

    Value *number(int64_t value)
    {
        return getInt(APInt(64, value, true).sextOrTrunc(bits));
    }

    /* The lower `run` bits of each `2 * run`. */
    Value *stripes(unsigned width, unsigned run)
    {
        return getInt(APInt::getSplat(width, APInt::getLowBitsSet(2 * run, run)));
    }

    Value *count_ones(Value *value)
    {
        unsigned width = PowerOf2Ceil(bits);
        value = CreateZExt(value, getIntNTy(width));
        for (unsigned run = 1; run < width; run *= 2)
            value = CreateAdd(CreateAnd(value, stripes(width, run)),
                              CreateAnd(CreateLShr(value, run), stripes(width, run)));
        return CreateTrunc(value, type);
    }

    Value *count_leading_zeros()
    {
        Value *value = first;
        for (unsigned run = 1; run < bits; run *= 2)
            value = CreateOr(value, CreateLShr(value, run));
        return count_ones(CreateNot(value));
    }

    Value *reverse(unsigned smallest_run)
    {
        unsigned width = PowerOf2Ceil(bits);
        Value *value = CreateZExt(first, getIntNTy(width));
        for (unsigned run = smallest_run; run < width; run *= 2)
            value = CreateOr(CreateShl(CreateAnd(value, stripes(width, run)), run),
                             CreateAnd(CreateLShr(value, run), stripes(width, run)));
        return CreateTrunc(width == bits ? value : CreateLShr(value, width - bits), type);
    }

    Value *funnel(bool is_left)
    {
        Value *count = CreateURem(call.getArgOperand(2), number(bits));
        Value *rest = CreateSub(number(bits - 1), count);
        if (auto *known = dyn_cast<ConstantInt>(count); known && !known->isZero()) {
            uint64_t left = is_left ? known->getZExtValue() : bits - known->getZExtValue();
            return CreateOr(CreateShl(first, left), CreateLShr(second, bits - left));
        }
        return is_left ? CreateOr(CreateShl(first, count), CreateLShr(CreateLShr(second, 1), rest))
                       : CreateOr(CreateShl(CreateShl(first, 1), rest), CreateLShr(second, count));
    }

    /* Computes in a type that holds every result. */
    Value *checked(BinaryOpIntrinsic &operation)
    {
        bool is_signed = operation.isSigned(),
             multiplies = operation.getBinaryOp() == Instruction::Mul;
        Type *wide = getIntNTy(alignTo(multiplies ? 2 * bits : bits + 1, 64));
        Value *exact = CreateBinOp(operation.getBinaryOp(), CreateIntCast(first, wide, is_signed),
                                   CreateIntCast(second, wide, is_signed));
        Value *result = CreateTrunc(exact, type);
        Value *overflows = CreateICmpNE(exact, CreateIntCast(result, wide, is_signed));
        if (isa<WithOverflowInst>(operation))
            return CreateInsertValue(CreateInsertValue(PoisonValue::get(call.getType()), result, 0),
                                     overflows, 1);
        Value *limit = CreateSelect(
            CreateIsNeg(exact),
            getInt(is_signed ? APInt::getSignedMinValue(bits) : APInt::getMinValue(bits)),
            getInt(is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)));
        return CreateSelect(overflows, limit, result);
    }

    Value *as_bits(Value *value)
    {
        return CreateBitCast(value, getIntNTy(value->getType()->getScalarSizeInBits()));
    }

    Value *magnitude()
    {
        return CreateAnd(as_bits(first), APInt::getSignedMaxValue(bits));
    }

    /* The magnitudes of each class of numbers are a range of integers. */
    Value *is_of_class(FPClassTest classes)
    {
        const fltSemantics &format = type->getFltSemantics();
        APInt one(bits, 1), normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
        APInt infinite = APFloat::getInf(format).bitcastToAPInt();
        APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
        const std::tuple<FPClassTest, APInt, APInt> ranges[] = {
            {fcZero, APInt(bits, 0), one}, {fcSubnormal, one, normal},
            {fcNormal, normal, infinite},  {fcInf, infinite, infinite + 1},
            {fcSNan, infinite + 1, quiet}, {fcQNan, quiet, APInt::getSignMask(bits)}};
        Value *result = getFalse();
        for (const auto &[range, start, end] : ranges) {
            FPClassTest wanted = classes & range;
            if (!wanted)
                continue;
            Value *holds =
                CreateICmpULT(CreateSub(magnitude(), getInt(start)), getInt(end - start));
            if (wanted != range)
                holds = CreateAnd(holds, wanted & fcNegative ? CreateIsNeg(as_bits(first))
                                                             : CreateIsNotNeg(as_bits(first)));
            result = CreateOr(holds, result);
        }
        return result;
    }

    Value *saturated_integer(bool is_signed)
    {
        unsigned width = call.getType()->getIntegerBitWidth();
        Value *result =
            is_signed ? CreateFPToSI(first, call.getType()) : CreateFPToUI(first, call.getType());
        auto limit = [&](CmpInst::Predicate beyond, const APInt &extreme) {
            Value *bound = is_signed ? CreateSIToFP(getInt(extreme), type)
                                     : CreateUIToFP(getInt(extreme), type);
            result = CreateSelect(CreateFCmp(beyond, first, bound), getInt(extreme), result);
        };
        limit(CmpInst::FCMP_OGE,
              is_signed ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width));
        limit(CmpInst::FCMP_OLE,
              is_signed ? APInt::getSignedMinValue(width) : APInt::getMinValue(width));
        limit(CmpInst::FCMP_UNO, APInt(width, 0));
        return result;
    }

    Value *from_library(StringRef name)
    {
        SmallVector<Value *> arguments(call.args());
        return call_math(*this, name, call.getType(), arguments);
    }

    /* Null if it is left to the back end. */
    Value *expand()
    {
        if (auto *operation = dyn_cast<BinaryOpIntrinsic>(&call))
            return checked(*operation);
        if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&call))
            return CreateSelect(CreateICmp(extreme->getPredicate(), first, second), first, second);
        if (auto *order = dyn_cast<CmpIntrinsic>(&call))
            return CreateSub(
                CreateZExt(CreateICmp(order->getGTPredicate(), first, second), call.getType()),
                CreateZExt(CreateICmp(order->getLTPredicate(), first, second), call.getType()));
        StringRef name = Intrinsic::getBaseName(call.getIntrinsicID()).drop_front(strlen("llvm."));
        if (is_contained({"acos",  "asin",   "atan",      "atan2", "ceil",  "cos",
                          "cosh",  "exp",    "exp10",     "exp2",  "floor", "fma",
                          "ldexp", "llrint", "llround",   "log",   "log10", "log2",
                          "lrint", "lround", "nearbyint", "pow",   "rint",  "round",
                          "sin",   "sinh",   "sqrt",      "tan",   "tanh",  "trunc"},
                         name))
            return from_library(name);
        switch (call.getIntrinsicID()) {
        case Intrinsic::abs:
            return CreateSelect(CreateIsNeg(first), CreateNeg(first), first);
        case Intrinsic::ctpop:
            return count_ones(first);
        case Intrinsic::ctlz:
            return count_leading_zeros();
        case Intrinsic::cttz:
            return count_ones(CreateAnd(CreateNot(first), CreateSub(first, number(1))));
        case Intrinsic::bswap:
            return reverse(8);
        case Intrinsic::bitreverse:
            return reverse(1);
        case Intrinsic::fshl:
        case Intrinsic::fshr:
            return funnel(call.getIntrinsicID() == Intrinsic::fshl);
        case Intrinsic::fabs:
            return CreateBitCast(magnitude(), type);
        case Intrinsic::copysign:
            return CreateBitCast(
                CreateOr(magnitude(), CreateAnd(as_bits(second), APInt::getSignMask(bits))), type);
        case Intrinsic::is_fpclass:
            return is_of_class(FPClassTest(cast<ConstantInt>(second)->getZExtValue()));
        case Intrinsic::fptosi_sat:
        case Intrinsic::fptoui_sat:
            return saturated_integer(call.getIntrinsicID() == Intrinsic::fptosi_sat);
        case Intrinsic::fmuladd:
            return CreateFAdd(CreateFMul(first, second), call.getArgOperand(2));
        case Intrinsic::minnum:
            return from_library("fmin");
        case Intrinsic::maxnum:
            return from_library("fmax");
        case Intrinsic::powi:
            return call_math(*this, "pow", type, {first, CreateSIToFP(second, type)});
        case Intrinsic::modf:
        case Intrinsic::frexp:
            return with_second_result(name);
        case Intrinsic::ptrmask:
            return with_address(*this, first, CreateAnd(address_of(*this, first), second));
        case Intrinsic::vacopy:
            return CreateStore(CreateLoad(type, second), first);
        case Intrinsic::get_rounding:
            return getInt32(int(RoundingMode::NearestTiesToEven));
        case Intrinsic::is_constant:
            return getFalse();
        case Intrinsic::objectsize:
            return ConstantInt::getSigned(call.getType(),
                                          cast<ConstantInt>(second)->isZero() ? -1 : 0);
        case Intrinsic::expect:
        case Intrinsic::expect_with_probability:
        case Intrinsic::threadlocal_address:
        case Intrinsic::ptr_annotation:
            return first;
        default:
            return nullptr;
        }
    }

    Value *with_second_result(StringRef name)
    {
        Type *extra = call.getType()->getStructElementType(1);
        Value *memory = new AllocaInst(extra, CAPABILITY_SPACE, "",
                                       call.getFunction()->getEntryBlock().begin());
        Value *result = call_math(*this, name, type, {first, memory});
        return CreateInsertValue(CreateInsertValue(PoisonValue::get(call.getType()), result, 0),
                                 CreateLoad(extra, memory), 1);
    }
};

bool has_no_effect(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallInst>(&instruction);
    const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return isa<FenceInst>(instruction) || (call && call->isInlineAsm()) ||
           (intrinsic && intrinsic->getType()->isVoidTy() &&
            (intrinsic->isAssumeLikeIntrinsic() ||
             is_contained(
                 {Intrinsic::vaend, Intrinsic::prefetch, Intrinsic::donothing, Intrinsic::fake_use},
                 intrinsic->getIntrinsicID())));
}

} // namespace

void lower_intrinsics(Function &function)
{
    for (Instruction *instruction : instructions_of(function)) {
        if (has_no_effect(*instruction))
            replace(instruction,
                    instruction->use_empty() ? nullptr : PoisonValue::get(instruction->getType()));
        else if (auto *copy = dyn_cast<MemIntrinsic>(instruction))
            lower_copy(*copy);
        else if (auto *call = dyn_cast<IntrinsicInst>(instruction))
            if (Value *value = Expansion(*call).expand())
                replace(call, value);
    }
}
