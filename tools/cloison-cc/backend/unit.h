/* The assembly of one source file. */
#ifndef CLOISON_CC_BACKEND_UNIT_H
#define CLOISON_CC_BACKEND_UNIT_H

#include <map>

#include "tools/cloison-cc/ir.h"

class Unit
{
  public:
    Unit(llvm::Module &module, Processor &processor) : processor(processor), module(module)
    {
    }

    Processor &processor;

    /* Each file has slots of its own, so that they can go with it into a compartment. */
    Operand slot_for(const llvm::GlobalValue &symbol, bool is_call);
    /* Empty if the link or the loader may choose another definition. */
    std::string direct_label(const llvm::Value *callee);
    std::string write();

  private:
    llvm::Module &module;
    llvm::DenseMap<const llvm::Function *, size_t> function_numbers;
    std::map<std::pair<const llvm::GlobalValue *, bool>, int64_t> slot_numbers;
    std::vector<std::pair<const llvm::GlobalValue *, bool>> slots;

    void declare(const llvm::GlobalValue &symbol);
    void write_slot(const llvm::GlobalValue &symbol, int64_t offset, unsigned kind);
    void write_zeros(uint64_t count);
    void write_bytes(llvm::StringRef bytes);
    void write_pointer(const llvm::GlobalVariable &variable, const llvm::Constant *pointer);
    void write_constant(const llvm::GlobalVariable &variable, const llvm::Constant *value,
                        uint64_t position);
    void write_variable(const llvm::GlobalVariable &variable);
    void write_function_list(const llvm::GlobalVariable &list, const char *section);
    void write_function(llvm::Function &function);
    void write_alias(const llvm::GlobalAlias &alias);
};

#endif
