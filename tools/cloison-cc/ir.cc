#include "tools/cloison-cc/ir.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

std::vector<Instruction *> instructions_of(Function &function)
{
    std::vector<Instruction *> list;
    for (Instruction &instruction : instructions(function))
        list.push_back(&instruction);
    return list;
}

void replace(Instruction *instruction, Value *value)
{
    if (value)
        instruction->replaceAllUsesWith(value);
    instruction->eraseFromParent();
}

void promote_variables(Function &function, StringRef prefix)
{
    std::vector<AllocaInst *> variables;
    for (Instruction &instruction : function.getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&instruction);
            variable && variable->getName().starts_with(prefix) && isAllocaPromotable(variable))
            variables.push_back(variable);
    if (variables.empty())
        return;
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
}

CallInst *call_named(IRBuilder<> &builder, const Twine &name, Type *result,
                     ArrayRef<Value *> arguments)
{
    SmallVector<Type *> types;
    for (Value *argument : arguments)
        types.push_back(argument->getType());
    Module *module = builder.GetInsertBlock()->getModule();
    CallInst *call = builder.CreateCall(
        module->getOrInsertFunction(name.str(), FunctionType::get(result, types, false)),
        arguments);
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return call;
}

Value *call_pure(IRBuilder<> &builder, const Twine &name, Type *result, ArrayRef<Value *> arguments)
{
    CallInst *call = call_named(builder, name, result, arguments);
    call->setDoesNotAccessMemory();
    return call;
}

Value *call_math(IRBuilder<> &builder, StringRef name, Type *result, ArrayRef<Value *> arguments)
{
    Type *type = arguments[0]->getType();
    const char *suffix = type->isFloatTy() ? "f" : type->isDoubleTy() ? "" : "l";
    return call_named(builder, name + suffix, result, arguments);
}

Value *has_tag(IRBuilder<> &builder, Value *pointer)
{
    return call_pure(builder, Twine(BUILTIN_PREFIX) + "tag_get", builder.getInt1Ty(), pointer);
}

/* The optimizer would see through a ptrtoaddr, and look for its sign in the last of 128 bits. */
Value *address_of(IRBuilder<> &builder, Value *pointer)
{
    return call_pure(builder, Twine(BUILTIN_PREFIX) + "address_get", builder.getInt64Ty(), pointer);
}

Value *with_address(IRBuilder<> &builder, Value *pointer, Value *address)
{
    return call_pure(builder, Twine(BUILTIN_PREFIX) + "address_set", pointer->getType(),
                     {pointer, address});
}

void unsupported(const Value &place, const Twine &construct)
{
    const auto *instruction = dyn_cast<Instruction>(&place);
    const auto *owner = instruction ? instruction->getFunction() : cast<GlobalValue>(&place);
    const DILocation *location = instruction ? instruction->getDebugLoc().get() : nullptr;
    if (location && location->getLine())
        errs() << location->getFilename() << ":" << location->getLine() << ":"
               << location->getColumn();
    else
        errs() << owner->getParent()->getSourceFileName();
    errs() << ": error: cloison-cc cannot compile " << construct << ", in '" << owner->getName()
           << "'\n";
    exit(1);
}

std::string type_name(const Type *type)
{
    std::string name;
    raw_string_ostream(name) << *type;
    return name;
}
