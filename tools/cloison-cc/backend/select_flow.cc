/* Values, blocks and branches. */
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "tools/cloison-cc/backend/selector.h"

using namespace llvm;

/* A switch with so many cases, that fill such a share of their range, gets a table. */
constexpr size_t FEWEST_TABLE_CASES = 6, TABLE_SPARSENESS = 4;
constexpr size_t MOST_TESTS_IN_A_ROW = 3;

Selector::Selector(Unit &unit, Function &function)
    : unit(unit), processor(unit.processor), function(function), layout(function.getDataLayout()),
      place(&function)
{
}

Operand Selector::fresh()
{
    return {Operand::Virtual, code.virtual_count++};
}

Step &Selector::add(Step step)
{
    return code.blocks[current].steps.emplace_back(std::move(step));
}

Operand Selector::emit(Op op, Operand first, Operand second, unsigned bits)
{
    return add({op, fresh(), {first, second}, bits}).result;
}

Pieces Selector::pieces_of(Type *type)
{
    Pieces pieces;
    auto add_member = [&](Type *member, uint64_t offset) {
        for (Piece piece : pieces_of(member))
            pieces.push_back({piece.kind, piece.bits, piece.offset + int64_t(offset)});
    };
    if (type->isPointerTy()) {
        pieces = {{Piece::Capability, 8 * CAPABILITY_BYTES, 0}};
    } else if (type->isIntegerTy()) {
        for (unsigned done = 0, bits = type->getIntegerBitWidth(); done < bits; done += 64)
            pieces.push_back({Piece::Integer, std::min(bits - done, 64u), done / 8});
    } else if (type->isFloatTy() || type->isDoubleTy()) {
        pieces = {{Piece::Float, type->getScalarSizeInBits(), 0}};
    } else if (type->isFP128Ty()) {
        pieces = {{Piece::Float, 64, 0}, {Piece::FloatHigh, 64, 8}};
    } else if (auto *structure = dyn_cast<StructType>(type)) {
        for (unsigned i = 0; i < structure->getNumElements(); i++)
            add_member(structure->getElementType(i),
                       layout.getStructLayout(structure)->getElementOffset(i));
    } else if (auto *array = dyn_cast<ArrayType>(type)) {
        for (uint64_t i = 0; i < array->getNumElements(); i++)
            add_member(array->getElementType(),
                       i * layout.getTypeAllocSize(array->getElementType()));
    } else if (!type->isVoidTy()) {
        unsupported(*place, "a value of type " + type_name(type));
    }
    return pieces;
}

Operands Selector::operands_of(Value *value)
{
    auto *known = dyn_cast<Constant>(value);
    if (!known)
        return values.lookup(value);
    if (auto *symbol = dyn_cast<GlobalValue>(known))
        return {unit.slot_for(*symbol, false)};
    Pieces pieces = pieces_of(known->getType());
    if (known->isNullValue() || isa<UndefValue>(known))
        return Operands(pieces.size(), constant(0));
    Operands parts;
    if (auto *expression = dyn_cast<ConstantExpr>(known)) {
        Instruction *instruction = expression->getAsInstruction();
        parts = select(*instruction);
        instruction->deleteValue();
    } else if (isa<ConstantInt, ConstantFP>(known)) {
        APInt bits = isa<ConstantInt>(known) ? cast<ConstantInt>(known)->getValue()
                                             : cast<ConstantFP>(known)->getValue().bitcastToAPInt();
        for (Piece piece : pieces) {
            Operand part =
                constant(int64_t(bits.extractBitsAsZExtValue(piece.bits, 8 * piece.offset)));
            parts.push_back(canonical(part, piece.bits));
        }
    } else if (known->getType()->isAggregateType()) {
        for (unsigned i = 0; Constant *member = known->getAggregateElement(i); i++)
            parts.append(operands_of(member));
    } else {
        unsupported(*place, "this kind of constant");
    }
    return parts;
}

Operand Selector::operand_of(Value *value)
{
    return operands_of(value)[0];
}

/* Takes a member out of an aggregate, or puts one in. */
Operands Selector::select_member(Instruction &instruction, ArrayRef<unsigned> indices)
{
    Type *type = instruction.getOperand(0)->getType();
    size_t first = 0;
    for (unsigned index : indices) {
        for (unsigned i = 0; i < index; i++)
            first += pieces_of(ExtractValueInst::getIndexedType(type, i)).size();
        type = ExtractValueInst::getIndexedType(type, index);
    }
    Operands whole = operands_of(instruction.getOperand(0));
    if (isa<ExtractValueInst>(instruction))
        return Operands(ArrayRef(whole).slice(first, pieces_of(type).size()));
    copy(operands_of(instruction.getOperand(1)), whole.begin() + first);
    return whole;
}

unsigned Selector::new_block()
{
    code.blocks.push_back({{}, code.blocks.empty() ? 0 : code.blocks[current].loop_depth});
    return code.blocks.size() - 1;
}

void Selector::start_block(unsigned block)
{
    code.order.push_back(current = block);
}

/* A block that gives the phi nodes of `to` their values, if it has any. The caller places it. */
unsigned Selector::edge(BasicBlock *from, BasicBlock *to)
{
    unsigned resumed = current, block = current = new_block();
    Step jump = {Op::Jump};
    jump.targets = {block_numbers[to]};
    for (PHINode &phi : to->phis()) {
        Operands sources = operands_of(phi.getIncomingValueForBlock(from));
        for (size_t i = 0; i < sources.size(); i++)
            jump.before.push_back({values[&phi][i], sources[i]});
    }
    add(std::move(jump));
    code.blocks[block].loop_depth =
        std::min(code.blocks[block].loop_depth, code.blocks[block_numbers[to]].loop_depth);
    current = resumed;
    return block;
}

void Selector::branch(Step comparison, unsigned taken, unsigned other)
{
    comparison.op = Op::Branch;
    comparison.targets = {taken, other};
    add(std::move(comparison));
}

void Selector::select_branch(BranchInst &instruction)
{
    std::vector<unsigned> edges;
    for (unsigned i = 0; i < instruction.getNumSuccessors(); i++)
        edges.push_back(edge(instruction.getParent(), instruction.getSuccessor(i)));
    if (instruction.isUnconditional()) {
        add({Op::Jump}).targets = edges;
    } else if (auto *test = dyn_cast<ICmpInst>(instruction.getCondition());
               test && test->getParent() == instruction.getParent()) {
        branch(comparison(*test), edges[0], edges[1]);
    } else {
        branch({Op::Branch, {}, {operand_of(instruction.getCondition()), constant(0)}}, edges[1],
               edges[0]);
    }
    append_range(code.order, edges);
}

void Selector::search(Operand value, ArrayRef<Case> cases, unsigned otherwise)
{
    /* Goes on in a new block if the condition does not hold. */
    auto leave_if = [&](Condition condition, Operand first, uint64_t second, unsigned target) {
        unsigned next = new_block();
        branch({Op::Branch, {}, {first, constant(int64_t(second))}, 64, condition}, target, next);
        start_block(next);
    };
    uint64_t lowest = cases.empty() ? 0 : cases[0].value;
    if (cases.size() <= MOST_TESTS_IN_A_ROW) {
        for (const Case &one : cases)
            leave_if(Condition::Equal, value, one.value, one.block);
        add({Op::Jump}).targets = {otherwise};
    } else if (uint64_t last = cases.back().value - lowest;
               cases.size() >= FEWEST_TABLE_CASES && last / TABLE_SPARSENESS < cases.size()) {
        Operand index = lowest ? emit(Op::Add, value, constant(int64_t(-lowest))) : value;
        leave_if(Condition::Above, index, last, otherwise);
        Step &table = add({Op::Table, {}, {index}});
        table.targets.assign(last + 1, otherwise);
        for (const Case &one : cases)
            table.targets[one.value - lowest] = one.block;
    } else {
        size_t half = cases.size() / 2;
        unsigned upper = new_block();
        leave_if(Condition::NotBelow, value, cases[half].value, upper);
        search(value, cases.take_front(half), otherwise);
        start_block(upper);
        search(value, cases.drop_front(half), otherwise);
    }
}

void Selector::select_switch(SwitchInst &instruction)
{
    DenseMap<BasicBlock *, unsigned> edges;
    std::vector<unsigned> made;
    for (BasicBlock *target : successors(&instruction))
        if (!edges.count(target))
            made.push_back(edges[target] = edge(instruction.getParent(), target));
    std::vector<Case> cases;
    for (auto &one : instruction.cases())
        cases.push_back(
            {uint64_t(operand_of(one.getCaseValue()).value), edges[one.getCaseSuccessor()]});
    sort(cases, [](Case one, Case other) { return one.value < other.value; });
    search(operand_of(instruction.getCondition()), cases, edges[instruction.getDefaultDest()]);
    append_range(code.order, made);
}

Operands Selector::select(Instruction &instruction)
{
    if (isa<FCmpInst, FPExtInst, FPTruncInst, SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(
            instruction) ||
        (instruction.isBinaryOp() && instruction.getType()->isFloatingPointTy()))
        return select_float(instruction);
    if (auto *binary = dyn_cast<BinaryOperator>(&instruction))
        return select_binary(*binary);
    if (auto *conversion = dyn_cast<CastInst>(&instruction))
        return select_cast(*conversion);
    switch (instruction.getOpcode()) {
    case Instruction::PHI:
        return values[&instruction];
    case Instruction::Freeze:
        return operands_of(instruction.getOperand(0));
    case Instruction::ExtractValue:
        return select_member(instruction, cast<ExtractValueInst>(instruction).getIndices());
    case Instruction::InsertValue:
        return select_member(instruction, cast<InsertValueInst>(instruction).getIndices());
    case Instruction::ICmp: {
        Step step = comparison(cast<ICmpInst>(instruction));
        step.result = fresh();
        return {add(step).result};
    }
    case Instruction::Select: {
        Operand condition = operand_of(instruction.getOperand(0));
        Operands parts = operands_of(instruction.getOperand(1));
        Operands others = operands_of(instruction.getOperand(2));
        for (size_t i = 0; i < parts.size(); i++)
            parts[i] = choose(condition, parts[i], others[i]);
        return parts;
    }
    case Instruction::Alloca:
        return {select_alloca(cast<AllocaInst>(instruction))};
    case Instruction::GetElementPtr:
        return {select_offset(cast<GEPOperator>(instruction))};
    case Instruction::Load:
        return load(address_for(instruction.getOperand(0), instruction.getType()),
                    instruction.getType(), getLoadStoreAlignment(&instruction));
    case Instruction::Store: {
        Type *type = getLoadStoreType(&instruction);
        Operands parts = operands_of(instruction.getOperand(0));
        store(address_for(instruction.getOperand(1), type), type,
              getLoadStoreAlignment(&instruction), parts);
        return {};
    }
    case Instruction::Call:
        return select_call(cast<CallInst>(instruction));
    case Instruction::Ret:
        select_return(cast<ReturnInst>(instruction));
        return {};
    case Instruction::Br:
        select_branch(cast<BranchInst>(instruction));
        return {};
    case Instruction::Switch:
        select_switch(cast<SwitchInst>(instruction));
        return {};
    case Instruction::Unreachable:
        add({Op::Trap});
        return {};
    default:
        unsupported(*place, Twine("the operation '") + instruction.getOpcodeName() + "'");
    }
}

Code Selector::run()
{
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    /* In this order a value is made before it is used, except by a phi node. */
    ReversePostOrderTraversal<Function *> blocks(&function);
    for (BasicBlock *block : blocks) {
        block_numbers[block] = new_block();
        code.blocks.back().loop_depth = loops.getLoopDepth(block);
        for (PHINode &phi : block->phis())
            for (size_t left = pieces_of(phi.getType()).size(); left > 0; left--)
                values[&phi].push_back(fresh());
    }
    for (BasicBlock *block : blocks) {
        start_block(block_numbers[block]);
        if (block->isEntryBlock()) {
            select_entry();
            lay_out_locals();
        }
        for (Instruction &instruction : *block) {
            place = &instruction;
            Operands parts = select(instruction);
            values[&instruction] = std::move(parts);
        }
    }
    return std::move(code);
}
