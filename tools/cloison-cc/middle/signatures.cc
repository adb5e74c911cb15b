/*
 * Clang has passed each aggregate in memory, and each intptr_t as a long. A function gets a new
 * signature here, with code on either side that converts between the two.
 */
#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

namespace
{

/* How one argument or result travels. */
struct Route {
    enum Kind {
        Unchanged,
        Intcap,
        Dropped,
        ByReference,
        InRegisters,
    } kind;
    Type *type;
    Shape shape = {};
};

CallInst *mark_named(Value *value, StringRef name)
{
    auto *call = dyn_cast<CallInst>(value);
    return call && call->getCalledOperand()->getName() == name ? call : nullptr;
}

class Lowering
{
    Source &source;
    const Processor &processor;
    LLVMContext &context;
    IRBuilder<> builder;
    PointerType *capability;

    Type *type_in_registers(const Shape &shape, Passing passing)
    {
        if (passing == Passing::Capabilities)
            return ArrayType::get(capability, divideCeil(shape.size, CAPABILITY_BYTES));
        if (passing == Passing::Floats)
            return ArrayType::get(shape.float_bytes == 4   ? builder.getFloatTy()
                                  : shape.float_bytes == 8 ? builder.getDoubleTy()
                                                           : Type::getFP128Ty(context),
                                  shape.size / shape.float_bytes);
        return shape.alignment >= 16
                   ? static_cast<Type *>(builder.getInt128Ty())
                   : ArrayType::get(builder.getInt64Ty(), divideCeil(shape.size, 8));
    }

    Route route_for(const Value &place, Type *aggregate, bool is_variadic)
    {
        auto found = source.shapes.find(aggregate);
        if (found == source.shapes.end())
            unsupported(place, "an argument or result of type " + type_name(aggregate));
        const Shape &shape = found->second;
        Passing passing = processor.passing(shape);
        if (is_variadic && shape.size > CAPABILITY_BYTES)
            passing = Passing::Reference;
        if (passing == Passing::Nothing && !is_variadic)
            return {Route::Dropped, nullptr, shape};
        if (passing == Passing::Reference || passing == Passing::Nothing)
            return {Route::ByReference, capability, shape};
        return {Route::InRegisters, type_in_registers(shape, passing), shape};
    }

    /* With room for whole registers, if the value travels in those. */
    AllocaInst *temporary(const Route &route)
    {
        Function *function = builder.GetInsertBlock()->getParent();
        uint64_t size = route.kind == Route::InRegisters
                            ? uint64_t(function->getDataLayout().getTypeAllocSize(route.type))
                            : route.shape.size;
        return new AllocaInst(ArrayType::get(builder.getInt8Ty(), size), CAPABILITY_SPACE, nullptr,
                              Align(std::max<uint64_t>(route.shape.alignment, 8)), "",
                              function->getEntryBlock().begin());
    }

    AllocaInst *copy_of(const Route &route, Value *pointer, MaybeAlign alignment)
    {
        AllocaInst *copy = temporary(route);
        builder.CreateMemCpy(copy, copy->getAlign(), pointer, alignment, route.shape.size);
        return copy;
    }

    Value *load_registers(const Route &route, AllocaInst *memory)
    {
        return builder.CreateAlignedLoad(route.type, memory, memory->getAlign());
    }

    AllocaInst *store_registers(const Route &route, Value *value)
    {
        AllocaInst *memory = temporary(route);
        builder.CreateAlignedStore(value, memory, memory->getAlign());
        return memory;
    }

    /* keep_provenance sees through these two. */
    Value *as_capability(Value *integer)
    {
        return builder.Insert(new IntToPtrInst(integer, capability));
    }

    Value *as_integer(Value *pointer)
    {
        return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    }

    AttributeSet attributes_for(const Route &route, AttributeSet old)
    {
        return route.kind == Route::Unchanged ? old : AttributeSet();
    }

    /* What is known of memory may not hold once arguments move in or out of it. */
    AttributeList attributes_for(AttributeList old, const Route &result,
                                 ArrayRef<AttributeSet> arguments)
    {
        return AttributeList::get(context,
                                  old.getFnAttrs().removeAttribute(context, Attribute::Memory),
                                  attributes_for(result, old.getRetAttrs()), arguments);
    }

    /* A result that stays in memory keeps its pointer, as the first argument. */
    Route result_route(const Value &place, AttributeList attributes, Type *type, bool is_intcap)
    {
        if (Type *aggregate = attributes.getParamStructRetType(0)) {
            Route route = route_for(place, aggregate, false);
            if (route.kind != Route::ByReference)
                return {route.kind, route.type ? route.type : type, route.shape};
        }
        return is_intcap ? Route{Route::Intcap, capability} : Route{Route::Unchanged, type};
    }

    static bool drops_first(const Route &result)
    {
        return result.kind == Route::InRegisters || result.kind == Route::Dropped;
    }

    void lower_call(CallInst &call)
    {
        builder.SetInsertPoint(&call);
        FunctionType *old_type = call.getFunctionType();
        CallInst *result_mark =
            call.hasOneUse() ? mark_named(call.user_back(), RESULT_MARK) : nullptr;
        Route result = result_route(call, call.getAttributes(), call.getType(), result_mark);
        bool changes = result.kind != Route::Unchanged;
        SmallVector<Value *> arguments;
        SmallVector<Type *> named;
        SmallVector<AttributeSet> attributes;
        for (unsigned i = drops_first(result); i < call.arg_size(); i++) {
            Value *argument = call.getArgOperand(i);
            bool is_variadic = i >= old_type->getNumParams();
            Route route = {Route::Unchanged, argument->getType()};
            if (call.getAttributes().hasParamAttr(i, Attribute::ByVal)) {
                route = route_for(call, call.getParamByValType(i), is_variadic);
                AllocaInst *copy = copy_of(route, argument, call.getParamAlign(i));
                argument = route.kind == Route::InRegisters ? load_registers(route, copy) : copy;
            } else if (mark_named(argument, ARGUMENT_MARK)) {
                route = {Route::Intcap, capability};
                argument = as_capability(argument);
            }
            changes |= route.kind != Route::Unchanged;
            if (route.kind == Route::Dropped)
                continue;
            arguments.push_back(argument);
            attributes.push_back(attributes_for(route, call.getParamAttributes(i)));
            if (!is_variadic)
                named.push_back(route.type);
        }
        if (!changes)
            return;
        CallInst *lowered =
            builder.CreateCall(FunctionType::get(result.type, named, old_type->isVarArg()),
                               call.getCalledOperand(), arguments);
        lowered->setAttributes(attributes_for(call.getAttributes(), result, attributes));
        if (result.kind == Route::InRegisters) {
            AllocaInst *memory = store_registers(result, lowered);
            builder.CreateMemCpy(call.getArgOperand(0), call.getParamAlign(0), memory,
                                 memory->getAlign(), result.shape.size);
        }
        replace(&call, result.kind == Route::Intcap ? as_integer(lowered)
                       : drops_first(result)        ? nullptr
                                                    : lowered);
    }

    Route parameter_route(Argument &parameter)
    {
        if (parameter.hasByValAttr())
            return route_for(*parameter.getParent(), parameter.getParamByValType(), false);
        return parameter.hasOneUse() && is_intcap_store(parameter.user_back())
                   ? Route{Route::Intcap, capability}
                   : Route{Route::Unchanged, parameter.getType()};
    }

    void lower_returns(Function &function, const Route &result, AllocaInst *memory)
    {
        for (BasicBlock &block : function) {
            auto *leave = dyn_cast<ReturnInst>(block.getTerminator());
            if (!leave)
                continue;
            builder.SetInsertPoint(leave);
            builder.CreateRet(result.kind == Route::Intcap ? as_capability(leave->getReturnValue())
                                                           : load_registers(result, memory));
            leave->eraseFromParent();
        }
    }

    void lower_definition(Function &old)
    {
        Route result = result_route(old, old.getAttributes(), old.getReturnType(),
                                    source.capability_results.count(old.getName().str()));
        bool changes = result.kind != Route::Unchanged;
        SmallVector<Route> routes;
        SmallVector<Type *> types;
        SmallVector<AttributeSet> attributes;
        for (Argument &parameter : drop_begin(old.args(), drops_first(result))) {
            Route route = routes.emplace_back(parameter_route(parameter));
            changes |= route.kind != Route::Unchanged;
            if (route.kind == Route::Dropped)
                continue;
            types.push_back(route.type);
            attributes.push_back(
                attributes_for(route, old.getAttributes().getParamAttrs(parameter.getArgNo())));
        }
        if (!changes)
            return;
        /* Clang keeps the result in a variable of 64 bits. */
        if (result.kind == Route::Intcap)
            promote_variables(old, "retval");
        Function *function =
            Function::Create(FunctionType::get(result.type, types, old.isVarArg()),
                             old.getLinkage(), CAPABILITY_SPACE, "", old.getParent());
        function->copyAttributesFrom(&old);
        function->setAttributes(attributes_for(old.getAttributes(), result, attributes));
        function->copyMetadata(&old, 0);
        function->takeName(&old);
        function->splice(function->begin(), &old);
        builder.SetInsertPoint(function->getEntryBlock().begin());
        builder.SetCurrentDebugLocation({});
        Argument *next = function->arg_begin();
        for (auto [parameter, route] : zip(drop_begin(old.args(), drops_first(result)), routes)) {
            Value *value =
                route.kind == Route::Dropped ? static_cast<Value *>(temporary(route)) : next++;
            if (route.kind == Route::InRegisters)
                value = store_registers(route, value);
            parameter.replaceAllUsesWith(route.kind == Route::Intcap ? as_integer(value) : value);
        }
        AllocaInst *memory = drops_first(result) ? temporary(result) : nullptr;
        if (memory)
            old.getArg(0)->replaceAllUsesWith(memory);
        if (result.kind == Route::InRegisters || result.kind == Route::Intcap)
            lower_returns(*function, result, memory);
        old.replaceAllUsesWith(function);
        old.eraseFromParent();
    }

  public:
    Lowering(Source &source, const Processor &processor)
        : source(source), processor(processor), context(source.module->getContext()),
          builder(context), capability(capability_type(context))
    {
    }

    void run()
    {
        std::vector<Function *> definitions;
        for (Function &function : *source.module) {
            if (!function.isDeclaration())
                definitions.push_back(&function);
            for (Argument &parameter : function.args())
                if (function.isDeclaration())
                    parameter.removeAttr(Attribute::ByVal);
        }
        for (Function *function : definitions)
            for (Instruction *instruction : instructions_of(*function))
                if (auto *call = dyn_cast<CallInst>(instruction);
                    call && !isa<IntrinsicInst>(call) && !call->isInlineAsm() &&
                    !mark_named(call, ARGUMENT_MARK) && !mark_named(call, RESULT_MARK))
                    lower_call(*call);
        for (Function *function : definitions)
            lower_definition(*function);
        for (const char *name : {ARGUMENT_MARK, RESULT_MARK}) {
            Function *mark = source.module->getFunction(name);
            while (mark && !mark->use_empty()) {
                auto *call = cast<CallInst>(mark->user_back());
                replace(call, call->getArgOperand(0));
            }
        }
    }
};

} // namespace

void lower_signatures(Source &source, const Processor &processor)
{
    Lowering(source, processor).run();
}
