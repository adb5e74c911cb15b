/*
 * Calls and returns. Structures have become their parts already. Arguments that find no register
 * lie at the caller's stack pointer, and variadic ones follow them, in 16 bytes each. The callee
 * reads both through a capability to that memory alone.
 */
#include <llvm/ADT/StringSwitch.h>

#include "tools/cloison-cc/backend/selector.h"

using namespace llvm;

namespace
{

/* Gives each argument in turn, or a result, its places: registers, or Outgoing offsets. */
struct Convention {
    const Processor &processor;
    int64_t integers = 0, floats = 0, bytes = 0;

    Operands in_memory(ArrayRef<Piece> pieces, int64_t size, int64_t alignment)
    {
        int64_t start =
            int64_t(alignTo(bytes, std::clamp<int64_t>(alignment, 8, CAPABILITY_BYTES)));
        bytes = start + int64_t(alignTo(size, 8));
        Operands places;
        for (Piece piece : pieces)
            places.push_back({Operand::Outgoing, start + piece.offset});
        return places;
    }

    Operands assign(const Pieces &pieces, Type *type, const DataLayout &layout,
                    bool is_result_pointer = false)
    {
        if (pieces.empty())
            return {};
        if (is_result_pointer && processor.result_pointer != NO_REGISTER)
            return {{Operand::Register, processor.result_pointer}};
        int64_t alignment = int64_t(layout.getABITypeAlign(type).value());
        bool is_float = processor.has_floats && pieces[0].kind == Piece::Float;
        int64_t &used = is_float ? floats : integers;
        if (processor.aligns_pairs && alignment == 16 && pieces[0].kind == Piece::Integer)
            used += used % 2;
        Operands places;
        for (Piece piece : pieces) {
            if (is_float && piece.kind == Piece::FloatHigh)
                places.push_back({Operand::FloatRegisterHigh, used - 1});
            else if (is_float)
                places.push_back({Operand::FloatRegister, used++});
            else
                places.push_back({Operand::Register, processor.first_argument + used++});
        }
        if (used <= ARGUMENT_REGISTERS)
            return places;
        bool is_split =
            processor.splits_arguments && pieces.size() == 2 && used == ARGUMENT_REGISTERS + 1;
        used = ARGUMENT_REGISTERS;
        if (is_split)
            return {places[0], in_memory(pieces[0], 8, 8)[0]};
        return in_memory(pieces, int64_t(layout.getTypeAllocSize(type)), alignment);
    }
};

} // namespace

/* A narrow integer fills a word in memory, unless it is part of something. */
static unsigned bits_in_memory(const Pieces &pieces, size_t index)
{
    bool is_alone = pieces.size() == 1 || pieces[index].kind == Piece::Integer;
    return is_alone ? std::max(pieces[index].bits, 64u) : pieces[index].bits;
}

Operands Selector::receive(Step &step, ArrayRef<Operand> places)
{
    Operands parts;
    for (Operand from : places) {
        parts.push_back(fresh());
        if (from.kind != Operand::Outgoing)
            step.after.push_back({parts.back(), from});
    }
    return parts;
}

/* The bits above a narrow value are the sender's affair. */
Operands Selector::tidied(Operands parts, Type *type)
{
    for (auto [part, piece] : zip(parts, pieces_of(type)))
        if (piece.bits != 32 || piece.kind != Piece::Integer || !processor.sign_extends_words)
            part = canonical(part, piece.bits);
    return parts;
}

Operands Selector::to_send(Value *value, bool is_signed)
{
    bool extends =
        is_signed && processor.sign_extends_words && value->getType()->getIntegerBitWidth() < 32;
    return extends ? resized(value, 64, true) : operands_of(value);
}

void Selector::select_entry()
{
    Convention convention = {processor};
    Step entry = {Op::Enter};
    memory_arguments = receive(entry, Operand{Operand::Register, processor.memory_arguments})[0];
    std::vector<Operands> places;
    for (Argument &argument : function.args()) {
        Type *type = argument.getType();
        places.push_back(
            convention.assign(pieces_of(type), type, layout, argument.hasStructRetAttr()));
        values[&argument] = receive(entry, places.back());
    }
    named_bytes = int64_t(alignTo(convention.bytes, CAPABILITY_BYTES));
    add(std::move(entry));
    for (Argument &argument : function.args()) {
        Operands parts = values[&argument];
        Pieces pieces = pieces_of(argument.getType());
        for (auto [i, from] : enumerate(places[argument.getArgNo()]))
            if (from.kind == Operand::Outgoing && !argument.use_empty())
                add({Op::Load, parts[i], {memory_arguments}, bits_in_memory(pieces, i)}).detail =
                    from.value;
        values[&argument] = tidied(parts, argument.getType());
    }
}

void Selector::select_return(ReturnInst &instruction)
{
    Step step = {Op::Return};
    if (Value *value = instruction.getReturnValue()) {
        Type *type = value->getType();
        Operands parts = to_send(value, function.hasRetAttribute(Attribute::SExt));
        for (auto [to, part] :
             zip(Convention{processor}.assign(pieces_of(type), type, layout), parts)) {
            if (to.kind == Operand::Outgoing)
                unsupported(instruction, "a result of type " + type_name(type));
            step.before.push_back({to, part});
        }
    }
    add(std::move(step));
}

Operands Selector::select_builtin(CallInst &call, StringRef name)
{
    std::optional<Op> op = StringSwitch<std::optional<Op>>(name)
                               .Case("address_get", Op::GetAddress)
                               .Case("address_set", Op::SetAddress)
                               .Case("base_get", Op::GetBase)
                               .Case("bounds_set", Op::SetBounds)
                               .Case("length_get", Op::GetLength)
                               .Case("perms_and", Op::KeepPermissions)
                               .Case("perms_get", Op::GetPermissions)
                               .Case("tag_get", Op::GetTag)
                               .Default(std::nullopt);
    if (!op || call.arg_size() != (*op < Op::GetAddress ? 2 : 1))
        unsupported(call, BUILTIN_PREFIX + name);
    Operand pointer = operand_of(call.getArgOperand(0));
    return {
        emit(*op, pointer, call.arg_size() == 2 ? operand_of(call.getArgOperand(1)) : Operand{})};
}

Operands Selector::select_intrinsic(IntrinsicInst &call)
{
    switch (call.getIntrinsicID()) {
    case Intrinsic::vastart: {
        Type *type = capability_type(call.getContext());
        Operand first = emit(Op::Advance, memory_arguments, constant(named_bytes));
        store(address_for(call.getArgOperand(0), type), type, Align(CAPABILITY_BYTES), {first});
        return {};
    }
    case Intrinsic::stacksave:
        return {emit(Op::Move, {Operand::Outgoing, 0})};
    case Intrinsic::stackrestore:
        code.moves_stack = true;
        add({Op::SetStack, {}, {operand_of(call.getArgOperand(0))}});
        return {};
    case Intrinsic::trap:
    case Intrinsic::debugtrap:
    case Intrinsic::ubsantrap:
        add({Op::Trap});
        return {};
    default:
        unsupported(call,
                    "the built-in operation " + Intrinsic::getBaseName(call.getIntrinsicID()));
    }
}

Operands Selector::select_call(CallInst &call)
{
    if (auto *intrinsic = dyn_cast<IntrinsicInst>(&call))
        return select_intrinsic(*intrinsic);
    Value *callee = call.getCalledOperand();
    auto *symbol = dyn_cast<GlobalValue>(callee);
    if (StringRef name = symbol ? symbol->getName() : ""; name.consume_front(BUILTIN_PREFIX))
        return select_builtin(call, name);

    Convention convention = {processor};
    Step step = {Op::Call};
    for (unsigned i = 0; i < call.arg_size(); i++) {
        Type *type = call.getArgOperand(i)->getType();
        Pieces pieces = pieces_of(type);
        Operands parts = to_send(call.getArgOperand(i), call.paramHasAttr(i, Attribute::SExt));
        Operands places = i < call.getFunctionType()->getNumParams()
                              ? convention.assign(pieces, type, layout,
                                                  call.paramHasAttr(i, Attribute::StructRet))
                              : convention.in_memory(pieces, CAPABILITY_BYTES, CAPABILITY_BYTES);
        for (auto [k, to] : enumerate(places)) {
            if (to.kind == Operand::Outgoing)
                add({Op::Store, {}, {to, parts[k]}, bits_in_memory(pieces, k)});
            else
                step.before.push_back({to, parts[k]});
        }
    }
    int64_t bytes = int64_t(alignTo(convention.bytes, CAPABILITY_BYTES));
    if (processor.grain(bytes) > CAPABILITY_BYTES)
        unsupported(call, "a call with " + Twine(call.arg_size()) + " arguments");
    code.outgoing_bytes = std::max(code.outgoing_bytes, bytes);
    if (bytes || call.getFunctionType()->isVarArg())
        step.before.push_back(
            {{Operand::Register, processor.memory_arguments},
             bytes ? emit(Op::SetBounds, {Operand::Outgoing, 0}, constant(bytes)) : constant(0)});
    step.callee = unit.direct_label(callee);
    if (step.callee.empty())
        step.inputs[0] = symbol ? unit.slot_for(*symbol, true) : operand_of(callee);
    Type *type = call.getType();
    Operands places = Convention{processor}.assign(pieces_of(type), type, layout);
    if (!places.empty() && places[0].kind == Operand::Outgoing)
        unsupported(call, "a result of type " + type_name(type));
    Operands results = receive(step, places);
    add(std::move(step));
    return tidied(results, type);
}
