/* Turns a function of LLVM's, once it has been legalized, into steps. */
#ifndef CLOISON_CC_BACKEND_SELECTOR_H
#define CLOISON_CC_BACKEND_SELECTOR_H

#include "tools/cloison-cc/backend/unit.h"

/* One register's worth of a value. An integer of over 64 bits has several, the lowest first. */
struct Piece {
    enum Kind {
        Integer,
        Capability,
        Float,
        FloatHigh,
    } kind;
    unsigned bits;
    int64_t offset; /* In memory. */
};

using Pieces = llvm::SmallVector<Piece, 2>;
using Operands = llvm::SmallVector<Operand, 2>;

struct Address {
    Operand base;
    int64_t offset;
};

class Selector
{
  public:
    Selector(Unit &unit, llvm::Function &function);
    Code run();

  private:
    Unit &unit;
    const Processor &processor;
    llvm::Function &function;
    const llvm::DataLayout &layout;
    Code code;
    unsigned current = 0;
    const llvm::Value *place; /* For errors. */
    llvm::DenseMap<const llvm::Value *, Operands> values;
    llvm::DenseMap<const llvm::BasicBlock *, unsigned> block_numbers;
    Operand memory_arguments;
    int64_t named_bytes = 0; /* Of those, the part before the variadic ones. */

    /* select_flow.cc */
    Operand fresh();
    Step &add(Step step);
    Operand emit(Op op, Operand first, Operand second = {}, unsigned bits = 64);
    Pieces pieces_of(llvm::Type *type);
    Operands operands_of(llvm::Value *value);
    Operand operand_of(llvm::Value *value);
    Operands select(llvm::Instruction &instruction);
    Operands select_member(llvm::Instruction &instruction, llvm::ArrayRef<unsigned> indices);
    unsigned new_block();
    void start_block(unsigned block);
    unsigned edge(llvm::BasicBlock *from, llvm::BasicBlock *to);
    void branch(Step comparison, unsigned taken, unsigned other);
    void select_branch(llvm::BranchInst &instruction);
    struct Case {
        uint64_t value;
        unsigned block;
    };
    void search(Operand value, llvm::ArrayRef<Case> cases, unsigned otherwise);
    void select_switch(llvm::SwitchInst &instruction);

    /* select_integers.cc */
    Operand canonical(Operand value, unsigned bits);
    Operand extended(Operand value, unsigned bits, bool is_signed);
    Operand arithmetic_operand(llvm::Value *value);
    Operand choose(Operand condition, Operand chosen, Operand other);
    Operand compare(Condition condition, Operand first, Operand second);
    Step comparison(llvm::ICmpInst &instruction);
    Operands resized(llvm::Value *value, unsigned bits, bool is_signed);
    Operands select_binary(llvm::BinaryOperator &instruction);
    Operands wide_sum(const Operands &first, const Operands &second, bool subtracts);
    Operands wide_product(const Operands &first, const Operands &second);
    Operands wide_shift(Op op, const Operands &limbs, uint64_t count);
    Operands select_wide(Op op, llvm::BinaryOperator &instruction);
    Operands select_cast(llvm::CastInst &instruction);
    Operands select_float(llvm::Instruction &instruction);

    /* select_memory.cc */
    void lay_out_locals();
    Operand select_alloca(llvm::AllocaInst &instruction);
    Operand select_offset(llvm::GEPOperator &pointer);
    Address address_for(llvm::Value *pointer, llvm::Type *type);
    Operands load(Address address, llvm::Type *type, llvm::Align alignment);
    void store(Address address, llvm::Type *type, llvm::Align alignment, const Operands &parts);

    /* select_calls.cc */
    Operands receive(Step &step, llvm::ArrayRef<Operand> places);
    Operands tidied(Operands parts, llvm::Type *type);
    Operands to_send(llvm::Value *value, bool is_signed);
    void select_entry();
    void select_return(llvm::ReturnInst &instruction);
    Operands select_builtin(llvm::CallInst &call, llvm::StringRef name);
    Operands select_intrinsic(llvm::IntrinsicInst &call);
    Operands select_call(llvm::CallInst &call);
};

#endif
