#include "tools/cloison-cc/frontend/annotate.h"

#include <clang/AST/Expr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/RecordLayout.h>
#include <clang/CodeGen/CodeGenABITypes.h>

using namespace clang;

bool is_intcap(QualType type)
{
    const auto *integer = type.getAtomicUnqualifiedType()->getAs<BitIntType>();
    return integer && integer->getNumBits() == 64;
}

namespace
{

constexpr uint64_t LARGEST_IN_REGISTERS = 64;

class Annotator : public ASTConsumer
{
    ASTContext &context;
    CodeGenerator &generator;
    Source &source;
    llvm::DenseMap<std::pair<const char *, const Type *>, FunctionDecl *> marks;
    llvm::SetVector<QualType> aggregates;
    llvm::DenseSet<const Stmt *> visited;
    std::vector<const FunctionDecl *> capability_results;
    std::vector<VarDecl *> stand_ins;
    llvm::DenseMap<const VarDecl *, bool> inferred;

    bool is_inferred_intcap(const VarDecl *variable)
    {
        if (auto [entry, is_new] = inferred.try_emplace(variable); !is_new)
            return entry->second;
        const Type *type = variable->getType().getTypePtr();
        const auto *like = dyn_cast<TypeOfExprType>(type);
        bool answer = variable->hasLocalStorage() &&
                      acts_as_intcap(like                  ? like->getUnderlyingExpr()
                                     : isa<AutoType>(type) ? variable->getInit()
                                                           : nullptr);
        return inferred[variable] = answer;
    }

    /*
     * In CHERI C an intptr_t outranks every other integer. A _BitInt(64) does not, so clang gives
     * its sum with a size_t the type of a long.
     */
    bool acts_as_intcap(const Stmt *statement)
    {
        const auto *value = dyn_cast_or_null<Expr>(statement);
        if (!value || !value->getType()->isIntegerType() ||
            context.getIntWidth(value->getType()) != 64)
            return false;
        if (is_intcap(value->getType()))
            return true;
        if (const auto *name = dyn_cast<DeclRefExpr>(value))
            return isa<VarDecl>(name->getDecl()) &&
                   is_inferred_intcap(cast<VarDecl>(name->getDecl()));
        if (const auto *block = dyn_cast<StmtExpr>(value))
            return acts_as_intcap(block->getSubStmt()->body_back());
        return isa<ParenExpr, ImplicitCastExpr, UnaryOperator, BinaryOperator,
                   AbstractConditionalOperator>(value) &&
               llvm::any_of(value->children(),
                            [&](const Stmt *part) { return acts_as_intcap(part); });
    }

    Expr *converted(Expr *value, QualType type)
    {
        return ImplicitCastExpr::Create(context, type, CK_IntegralCast, value, nullptr, VK_PRValue,
                                        {});
    }

    /* Clang passes the value of a statement expression through a variable of its type. */
    Expr *through_intcap(StmtExpr *block)
    {
        QualType type = block->getType();
        block->setType(context.getBitIntType(type->isUnsignedIntegerType(), 64));
        Stmt *&last = block->getSubStmt()->body_end()[-1];
        last = converted(cast<Expr>(last), block->getType());
        return converted(block, type);
    }

    Expr *marked(const char *name, Expr *value)
    {
        QualType type = value->getType().getCanonicalType().getUnqualifiedType();
        QualType signature = context.getFunctionType(type, type, {});
        SourceLocation where = value->getBeginLoc();
        FunctionDecl *&mark = marks[{name, type.getTypePtr()}];
        if (!mark) {
            mark = FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                        &context.Idents.get(name), signature, nullptr, SC_Extern);
            mark->setParams(ParmVarDecl::Create(context, mark, {}, {}, nullptr, type, nullptr,
                                                SC_None, nullptr));
        }
        Expr *callee =
            DeclRefExpr::Create(context, {}, {}, mark, false, where, signature, VK_PRValue);
        callee =
            ImplicitCastExpr::Create(context, context.getPointerType(signature),
                                     CK_FunctionToPointerDecay, callee, nullptr, VK_PRValue, {});
        return CallExpr::Create(context, callee, value, type, VK_PRValue, where, {});
    }

    void note(QualType type)
    {
        if (!type->isIncompleteType() &&
            (type->isRecordType() || type->isAnyComplexType() || type->isAtomicType()))
            aggregates.insert(type.getCanonicalType());
    }

    bool is_known_address(const Expr *value) const
    {
        Expr::EvalResult result;
        return is_intcap(value->getType()) && value->EvaluateAsRValue(result, context, true) &&
               result.Val.isLValue();
    }

    /*
     * Clang writes no address into a static _BitInt. So a pointer variable takes the value, and its
     * number stands in the initializer.
     */
    Expr *with_stand_ins(Expr *value)
    {
        if (auto *list = dyn_cast<InitListExpr>(value)) {
            for (unsigned i = 0; i < list->getNumInits(); i++)
                if (list->getInit(i))
                    list->setInit(i, with_stand_ins(list->getInit(i)));
            return list;
        }
        if (!is_known_address(value))
            return value;
        uint64_t number = source.stand_in_count++;
        VarDecl *pointer =
            VarDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                            &context.Idents.get(STAND_IN_PREFIX + std::to_string(number)),
                            context.VoidPtrTy, nullptr, SC_None);
        pointer->setInit(ImplicitCastExpr::Create(context, context.VoidPtrTy, CK_IntegralToPointer,
                                                  value, nullptr, VK_PRValue, {}));
        stand_ins.push_back(pointer);
        return IntegerLiteral::Create(context, llvm::APInt(64, FIRST_STAND_IN + number),
                                      value->getType(), value->getBeginLoc());
    }

    void visit_variable(Decl *declaration)
    {
        auto *variable = dyn_cast<VarDecl>(declaration);
        if (variable && is_inferred_intcap(variable))
            variable->setDeclName(&context.Idents.get(INFERRED_PREFIX + variable->getName().str()));
        if (!variable || !variable->hasInit())
            return;
        uint64_t before = source.stand_in_count;
        Expr *value = variable->hasGlobalStorage() ? with_stand_ins(variable->getInit())
                                                   : variable->getInit();
        if (source.stand_in_count == before &&
            !(variable->getType().isConstQualified() && is_known_address(value)))
            return;
        variable->setInit(value);
        /* Or clang would fold each read of a constant, to the number or to invalid IR. */
        variable->setType(variable->getType().withVolatile());
    }

    void visit(Stmt *&statement)
    {
        if (!statement || !visited.insert(statement).second)
            return;
        if (auto *declarations = dyn_cast<DeclStmt>(statement))
            for (Decl *declaration : declarations->decls())
                visit_variable(declaration);
        for (Stmt *&child : statement->children())
            visit(child);
        /* A product or a quotient of complex numbers becomes a call. */
        if (auto *operation = dyn_cast<BinaryOperator>(statement)) {
            auto *compound = dyn_cast<CompoundAssignOperator>(operation);
            QualType type = compound ? compound->getComputationResultType() : operation->getType();
            if (type->isAnyComplexType())
                note(type);
        }
        if (auto *block = dyn_cast<StmtExpr>(statement);
            block && !is_intcap(block->getType()) && acts_as_intcap(block))
            statement = through_intcap(block);
        if (auto *call = dyn_cast<CallExpr>(statement))
            statement = visit_call(call);
    }

    static unsigned named_count(const CallExpr *call)
    {
        const auto *prototype =
            call->getCallee()->getType()->getPointeeType()->getAs<FunctionProtoType>();
        return prototype ? prototype->getNumParams() : 0;
    }

    Expr *visit_call(CallExpr *call)
    {
        note(call->getType());
        for (Expr *argument : call->arguments())
            note(argument->getType());
        unsigned builtin = call->getBuiltinCallee();
        if (builtin && !context.BuiltinInfo.isPredefinedLibFunction(builtin))
            return call;
        for (unsigned i = 0; i < call->getNumArgs(); i++) {
            Expr *argument = call->getArg(i);
            if (is_intcap(argument->getType()) ||
                (acts_as_intcap(argument) && i >= named_count(call)))
                call->setArg(i, marked(ARGUMENT_MARK, argument));
        }
        return is_intcap(call->getType()) ? marked(RESULT_MARK, call) : call;
    }

    void add_member(Shape &shape, std::set<uint64_t> &float_sizes, QualType type, uint64_t offset)
    {
        if (type->isIncompleteArrayType()) {
            float_sizes.insert(0);
            return;
        }
        uint64_t size = context.getTypeSizeInChars(type).getQuantity();
        type = type.getAtomicUnqualifiedType();
        if (const RecordDecl *record = type->getAsRecordDecl()) {
            for (const FieldDecl *field : record->fields())
                if (!field->isZeroLengthBitField())
                    add_member(shape, float_sizes,
                               field->isBitField() ? context.CharTy : field->getType(),
                               offset + context.getFieldOffset(field) / 8);
        } else if (const ArrayType *array = context.getAsArrayType(type)) {
            uint64_t each = context.getTypeSizeInChars(array->getElementType()).getQuantity();
            for (uint64_t done = 0; done < size; done += each)
                add_member(shape, float_sizes, array->getElementType(), offset + done);
        } else if (type->isPointerType() || type->isNullPtrType() || is_intcap(type)) {
            shape.has_capability = true;
            float_sizes.insert(0);
        } else {
            shape.has_data_in_upper_half |= offset % CAPABILITY_BYTES + size > CAPABILITY_BYTES / 2;
            float_sizes.insert(!type->isFloatingType()    ? 0
                               : type->isAnyComplexType() ? size / 2
                                                          : size);
            float_total = std::max(float_total, offset + size);
        }
    }

    uint64_t float_total = 0;

    Shape shape_of(QualType type)
    {
        Shape shape = {uint64_t(context.getTypeSizeInChars(type).getQuantity()),
                       uint64_t(context.getTypeUnadjustedAlignInChars(type).getQuantity())};
        std::set<uint64_t> float_sizes;
        float_total = 0;
        if (shape.size <= LARGEST_IN_REGISTERS)
            add_member(shape, float_sizes, type, 0);
        if (float_sizes.size() == 1 && float_total == shape.size)
            shape.float_bytes = *float_sizes.begin();
        return shape;
    }

  public:
    Annotator(ASTContext &context, CodeGenerator &generator, Source &source)
        : context(context), generator(generator), source(source)
    {
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        if (context.getDiagnostics().hasErrorOccurred())
            return true;
        for (Decl *declaration : group) {
            visit_variable(declaration);
            auto *function = dyn_cast<FunctionDecl>(declaration);
            if (!function || !function->doesThisDeclarationHaveABody())
                continue;
            note(function->getReturnType());
            for (const ParmVarDecl *parameter : function->parameters())
                note(parameter->getType());
            if (is_intcap(function->getReturnType()))
                capability_results.push_back(function);
            Stmt *body = function->getBody();
            visit(body);
            visited.clear();
        }
        return true;
    }

    void HandleTranslationUnit(ASTContext &) override
    {
        if (context.getDiagnostics().hasErrorOccurred())
            return;
        for (VarDecl *pointer : stand_ins)
            generator.HandleTopLevelDecl(DeclGroupRef(pointer));
        for (QualType type : aggregates)
            source.shapes[CodeGen::convertTypeForMemory(generator.CGM(), type)] = shape_of(type);
        for (const FunctionDecl *function : capability_results)
            source.capability_results.insert(generator.GetMangledName(function).str());
    }
};

} // namespace

std::unique_ptr<ASTConsumer> make_annotator(ASTContext &context, CodeGenerator &generator,
                                            Source &source)
{
    return std::make_unique<Annotator>(context, generator, source);
}
