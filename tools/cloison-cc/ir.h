/* The parts of LLVM that most stages use, and what the stages agree on. It is precompiled. */
#ifndef CLOISON_CC_IR_H
#define CLOISON_CC_IR_H

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "tools/cloison-cc/backend/processor.h"

/* The optimizer does not turn a pointer of this address space into an integer, or back. */
constexpr unsigned CAPABILITY_SPACE = 200;

/* A call of one of these is an instruction. The source may name them too. */
constexpr char BUILTIN_PREFIX[] = "__builtin_cheri_";

inline llvm::PointerType *capability_type(llvm::LLVMContext &context)
{
    return llvm::PointerType::get(context, CAPABILITY_SPACE);
}

/* A list that stays as it is while the function changes. */
std::vector<llvm::Instruction *> instructions_of(llvm::Function &function);
/* `value` is null for an instruction without a result. */
void replace(llvm::Instruction *instruction, llvm::Value *value);
/* Takes out of memory the local variables whose names start so, unless their addresses are used. */
void promote_variables(llvm::Function &function, llvm::StringRef prefix);
llvm::CallInst *call_named(llvm::IRBuilder<> &builder, const llvm::Twine &name, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments);
/* For a function whose result depends on its arguments alone. */
llvm::Value *call_pure(llvm::IRBuilder<> &builder, const llvm::Twine &name, llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> arguments);
/* Calls the variant of that function of <math.h> that suits the first argument. */
llvm::Value *call_math(llvm::IRBuilder<> &builder, llvm::StringRef name, llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> arguments);
llvm::Value *has_tag(llvm::IRBuilder<> &builder, llvm::Value *pointer);
llvm::Value *address_of(llvm::IRBuilder<> &builder, llvm::Value *pointer);
llvm::Value *with_address(llvm::IRBuilder<> &builder, llvm::Value *pointer, llvm::Value *address);

/* Ends the compilation. `place` is an instruction, a function or a variable. */
[[noreturn]] void unsupported(const llvm::Value &place, const llvm::Twine &construct);
std::string type_name(const llvm::Type *type);

#endif
