/* Local variables, pointer arithmetic, loads and stores. */
#include <llvm/ADT/MapVector.h>

#include "tools/cloison-cc/backend/selector.h"

using namespace llvm;

static uint64_t size_of(const AllocaInst &variable)
{
    return *variable.getAllocationSize(variable.getDataLayout());
}

/* The smallest come first, within reach of short offsets. */
void Selector::lay_out_locals()
{
    std::multimap<uint64_t, AllocaInst *> variables;
    for (Instruction &instruction : function.getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&instruction);
            variable && variable->isStaticAlloca())
            variables.emplace(size_of(*variable), variable);
    for (auto [declared_size, variable] : variables) {
        uint64_t grain = processor.grain(declared_size);
        int64_t size = int64_t(alignTo(declared_size, grain));
        int64_t alignment = int64_t(std::max(grain, variable->getAlign().value()));
        int64_t offset =
            int64_t(alignTo(code.local_bytes, std::min<int64_t>(alignment, CAPABILITY_BYTES)));
        code.local_bytes = offset + size;
        if (alignment <= CAPABILITY_BYTES) {
            values[variable] = {{Operand::Local, int64_t(code.locals.size())}};
            code.locals.push_back({offset, size});
            continue;
        }
        /* The stack is not so well aligned, so the variable gets room to move up in. */
        code.local_bytes += alignment - CAPABILITY_BYTES;
        Operand highest = {Operand::Frame, offset + alignment - CAPABILITY_BYTES};
        Operand start = emit(Op::SetAddress, highest, emit(Op::And, highest, constant(-alignment)));
        values[variable] = {emit(Op::SetBounds, start, constant(size))};
    }
    code.local_bytes = int64_t(alignTo(code.local_bytes, CAPABILITY_BYTES));
}

/* The room for outgoing arguments moves down with the stack pointer. */
Operand Selector::select_alloca(AllocaInst &instruction)
{
    if (instruction.isStaticAlloca())
        return values[&instruction][0];
    code.moves_stack = true;
    Operand each = constant(int64_t(layout.getTypeAllocSize(instruction.getAllocatedType())));
    Operand size = emit(Op::Multiply, resized(instruction.getArraySize(), 64, false)[0], each);
    int64_t alignment =
        std::max<int64_t>(int64_t(instruction.getAlign().value()), CAPABILITY_BYTES);
    Operand grain_mask = emit(Op::AlignmentMask, size);
    Operand stack = {Operand::Outgoing, 0}, reserved = {Operand::OutgoingSize};
    /* Bounds that are rounded up must not reach what lies above. */
    Operand rounded = emit(
        Op::And, emit(Op::Subtract, emit(Op::Add, size, constant(-1)), grain_mask), grain_mask);
    Operand start =
        emit(Op::And, emit(Op::Subtract, emit(Op::Add, stack, reserved), rounded), grain_mask);
    start = emit(Op::And, start, constant(-alignment));
    Operand variable = emit(Op::SetBounds, emit(Op::SetAddress, stack, start), rounded);
    add({Op::SetStack, {}, {emit(Op::SetAddress, stack, emit(Op::Subtract, start, reserved))}});
    return variable;
}

/*
 * A capability loses its tag far outside its bounds, where the optimizer may have put a pointer
 * that is only a step towards another. So offsets are summed, unless the step is known to stay
 * inside.
 */
static GEPOperator *step_to_skip(Value *pointer)
{
    auto *step = dyn_cast<GEPOperator>(pointer);
    return step && (!step->isInBounds() || step->hasAllConstantIndices()) ? step : nullptr;
}

Operand Selector::select_offset(GEPOperator &pointer)
{
    SmallMapVector<Value *, APInt, 4> terms;
    APInt fixed(64, 0);
    Value *base = nullptr;
    for (GEPOperator *step = &pointer; step; step = step_to_skip(base)) {
        if (!step->collectOffset(layout, 64, terms, fixed))
            unsupported(*place, "this pointer arithmetic");
        base = step->getPointerOperand();
    }
    Operand offset = constant(fixed.getSExtValue());
    for (auto &[index, scale] : terms) {
        Operand term = resized(index, 64, true)[0];
        if (!scale.isPowerOf2())
            term = emit(Op::Multiply, term, constant(scale.getSExtValue()));
        else if (!scale.isOne())
            term = emit(Op::ShiftLeft, term, constant(scale.logBase2()));
        offset = offset == constant(0) ? term : emit(Op::Add, term, offset);
    }
    return isa<ConstantPointerNull>(base) ? offset : emit(Op::Advance, operand_of(base), offset);
}

Address Selector::address_for(Value *pointer, Type *type)
{
    APInt sum(64, 0);
    Value *base = pointer;
    for (GEPOperator *step; (step = dyn_cast<GEPOperator>(base)) && step->hasAllConstantIndices();
         base = step->getPointerOperand())
        step->accumulateConstantOffset(layout, sum);
    if (step_to_skip(base))
        return {operand_of(pointer), 0};
    Address address = {operand_of(base), sum.getSExtValue()};
    if (address.base.kind != Operand::Local)
        return address;
    /* An access that is seen to stay inside a variable needs no capability of its own. */
    LocalVariable variable = code.locals[address.base.value];
    if (address.offset >= 0 &&
        address.offset <= variable.size - int64_t(layout.getTypeStoreSize(type)))
        address.base = {Operand::Frame, variable.offset};
    return address;
}

/* The bytes that one instruction can move. Without an MMU, Morello takes only aligned accesses. */
static unsigned chunk_bytes(Piece piece, unsigned done, Align alignment)
{
    if (piece.kind == Piece::Capability)
        return CAPABILITY_BYTES;
    return std::min<uint64_t>(bit_floor(divideCeil(piece.bits, 8) - done),
                              commonAlignment(alignment, piece.offset + done).value());
}

Operands Selector::load(Address address, Type *type, Align alignment)
{
    Operands parts;
    for (Piece piece : pieces_of(type)) {
        Operand whole;
        bool is_canonical = piece.bits % 8 == 0;
        for (unsigned done = 0, bytes; 8 * done < piece.bits; done += bytes) {
            bytes = chunk_bytes(piece, done, alignment);
            bool wants_sign = piece.bits == 32 && processor.sign_extends_words;
            is_canonical &= !wants_sign || bytes == 4;
            Step step = {wants_sign && bytes == 4 ? Op::LoadSigned : Op::Load,
                         fresh(),
                         {address.base},
                         8 * bytes};
            step.detail = address.offset + piece.offset + done;
            Operand chunk = add(step).result;
            whole =
                done ? emit(Op::Or, whole, emit(Op::ShiftLeft, chunk, constant(8 * done))) : chunk;
        }
        parts.push_back(is_canonical ? whole : canonical(whole, piece.bits));
    }
    return parts;
}

void Selector::store(Address address, Type *type, Align alignment, const Operands &parts)
{
    for (auto [piece, part] : zip(pieces_of(type), parts)) {
        for (unsigned done = 0, bytes; 8 * done < piece.bits; done += bytes) {
            bytes = chunk_bytes(piece, done, alignment);
            Operand chunk = part.kind == Operand::Constant ? constant(part.value >> 8 * done)
                            : done ? emit(Op::ShiftRight, part, constant(8 * done))
                                   : part;
            add({Op::Store, {}, {address.base, chunk}, 8 * bytes}).detail =
                address.offset + piece.offset + done;
        }
    }
}
