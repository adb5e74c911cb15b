/*
 * Stock clang, with a target whose pointers are capabilities.
 *
 * intptr_t is _BitInt(64), which is given the size of a capability here. So it computes as a long
 * does, and the IR shows where one is loaded or stored. Where one is passed it looks like a long,
 * so those places are marked in the syntax tree.
 */
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/MacroBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/CodeGenABITypes.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "tools/cloison-cc/frontend/source.h"
#include "tools/cloison-cc/ir.h"

using namespace clang;

namespace
{

constexpr unsigned CAPABILITY_BITS = 8 * CAPABILITY_BYTES;
constexpr uint64_t LARGEST_IN_REGISTERS = 64;

/*
 * For this triple clang passes every scalar as it is and every aggregate in memory, which leaves
 * the convention to lower_signatures. Nothing else of that processor's is used.
 */
constexpr char PLAIN_TARGET[] = "--target=xtensa-unknown-elf";

const char *const MACROS[] = {
    "__CHERI__", "__CHERI_PURE_CAPABILITY__=2", "__CHERI_CAPABILITY_WIDTH__=128", "__unix__",
    "__capability=", "__intcap=_BitInt(64)", "__intcap_t=_BitInt(64)",
    "__uintcap_t=unsigned _BitInt(64)", "__SIZEOF_INTCAP__=16",
    /* Each variadic argument has 16 bytes, which hold a pointer to it if it is larger. */
    ("__builtin_va_arg(list, type)=(*(__typeof__(type) *)(sizeof(type) > 16 ? "
     "*(void **)(void *)(((list) += 16) - 16) : (void *)(((list) += 16) - 16)))")};

struct CapabilityTarget : TargetInfo {
    LangASMap spaces;

    explicit CapabilityTarget(const TargetInfo &plain) : TargetInfo(plain)
    {
        PointerWidth = PointerAlign = SuitableAlign = NewAlign = CAPABILITY_BITS;
        LongWidth = LongAlign = LongLongAlign = DoubleAlign = 64;
        LongDoubleWidth = LongDoubleAlign = 128;
        LongDoubleFormat = &llvm::APFloat::IEEEquad();
        /* So that a buffer of bytes can hold copies of pointers. */
        LargeArrayMinWidth = LargeArrayAlign = CAPABILITY_BITS;
        MaxAtomicPromoteWidth = MaxAtomicInlineWidth = CAPABILITY_BITS;
        SizeType = UnsignedLong;
        PtrDiffType = IntPtrType = IntMaxType = Int64Type = SignedLong;
        WCharType = SignedInt;
        WIntType = UnsignedInt;
        UseZeroLengthBitfieldAlignment = false;
        TLSSupported = true;
        std::fill(std::begin(spaces), std::end(spaces), CAPABILITY_SPACE);
        AddrSpaceMap = &spaces;
        resetDataLayout(
            "e-m:e-p:64:64-pue200:128:128:128:64-i64:64-i128:128-n32:64-S128-A200-P200-G200");
    }

    /* Clang makes the IR's size_t this wide. */
    uint64_t getMaxPointerWidth() const override
    {
        return 64;
    }
    unsigned getRegisterWidth() const override
    {
        return 64;
    }
    bool hasInt128Type() const override
    {
        return true;
    }
    bool hasBitIntType() const override
    {
        return true;
    }
    void getTargetDefines(const LangOptions &, MacroBuilder &macros) const override
    {
        for (const char *name : {"__INTPTR_TYPE__", "__UINTPTR_TYPE__"})
            macros.undefineMacro(name);
        macros.defineMacro("__INTPTR_TYPE__", "__intcap_t");
        macros.defineMacro("__UINTPTR_TYPE__", "__uintcap_t");
    }
    llvm::SmallVector<Builtin::InfosShard> getTargetBuiltins() const override
    {
        return {};
    }
    BuiltinVaListKind getBuiltinVaListKind() const override
    {
        return CharPtrBuiltinVaList;
    }
    ArrayRef<const char *> getGCCRegNames() const override
    {
        return {};
    }
    ArrayRef<GCCRegAlias> getGCCRegAliases() const override
    {
        return {};
    }
    bool validateAsmConstraint(const char *&, ConstraintInfo &) const override
    {
        return false;
    }
    std::string_view getClobbers() const override
    {
        return "";
    }
};

/* Clang has no hook for a type's size, but it keeps each in a private table once it is known. */
llvm::DenseMap<const Type *, TypeInfo> &known_sizes(ASTContext &context);

template <auto member> struct SizeTable {
    friend llvm::DenseMap<const Type *, TypeInfo> &known_sizes(ASTContext &context)
    {
        return const_cast<llvm::DenseMap<const Type *, TypeInfo> &>(context.*member);
    }
};

template struct SizeTable<&ASTContext::MemoizedTypeInfo>;

bool is_intcap(QualType type)
{
    const auto *integer = type.getAtomicUnqualifiedType()->getAs<BitIntType>();
    return integer && integer->getNumBits() == 64;
}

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
        auto *call = dyn_cast<CallExpr>(statement);
        if (!call)
            return;
        note(call->getType());
        for (Expr *argument : call->arguments())
            note(argument->getType());
        unsigned builtin = call->getBuiltinCallee();
        if (builtin && !context.BuiltinInfo.isPredefinedLibFunction(builtin))
            return;
        for (unsigned i = 0; i < call->getNumArgs(); i++)
            if (is_intcap(call->getArg(i)->getType()))
                call->setArg(i, marked(ARGUMENT_MARK, call->getArg(i)));
        if (is_intcap(call->getType()))
            statement = marked(RESULT_MARK, call);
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

/* Drops the warning that an intptr_t is no long for printf, which reads it as one all the same. */
struct Messages : TextDiagnosticPrinter {
    static constexpr unsigned MISMATCH = diag::warn_format_conversion_argument_type_mismatch;
    bool mismatch_is_error = false, drops_notes = false;

    using TextDiagnosticPrinter::TextDiagnosticPrinter;

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &message) override
    {
        bool is_mismatch = message.getID() == MISMATCH;
        if (level != DiagnosticsEngine::Note)
            drops_notes = is_mismatch && StringRef(message.getArgStdStr(0)).contains("long") &&
                          is_intcap(QualType::getFromOpaquePtr(
                              reinterpret_cast<void *>(message.getRawArg(1))));
        if (!drops_notes)
            TextDiagnosticPrinter::HandleDiagnostic(
                is_mismatch && mismatch_is_error ? DiagnosticsEngine::Error : level, message);
    }

    /* The engine would count an error before this could drop it. */
    void take_over(DiagnosticsEngine &engine)
    {
        mismatch_is_error = engine.getDiagnosticLevel(MISMATCH, {}) >= DiagnosticsEngine::Error;
        if (mismatch_is_error) {
            engine.setSeverity(MISMATCH, diag::Severity::Remark, {});
        }
    }
};

template <typename Action> struct ForCapabilities : Action {
    bool BeginInvocation(CompilerInstance &compiler) override
    {
        compiler.setTarget(new CapabilityTarget(compiler.getTarget()));
        return true;
    }
};

struct Translation : ForCapabilities<ASTFrontendAction> {
    llvm::LLVMContext &llvm_context;
    Source &source;
    CodeGenerator *generator = nullptr;

    Translation(llvm::LLVMContext &llvm_context, Source &source)
        : llvm_context(llvm_context), source(source)
    {
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef name) override
    {
        ASTContext &context = compiler.getASTContext();
        for (bool is_unsigned : {false, true})
            known_sizes(context)[context.getBitIntType(is_unsigned, 64).getTypePtr()] = {
                CAPABILITY_BITS, CAPABILITY_BITS, AlignRequirementKind::None};
        std::unique_ptr<CodeGenerator> owned = CreateLLVMCodeGen(compiler, name, llvm_context);
        generator = owned.get();
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Annotator>(context, *generator, source));
        consumers.push_back(std::move(owned));
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }

    void EndSourceFileAction() override
    {
        source.module = std::unique_ptr<llvm::Module>(generator->ReleaseModule());
    }
};

} // namespace

bool translate(const Processor &processor, const std::vector<const char *> &words,
               llvm::LLVMContext &context, Source &source)
{
    std::vector<const char *> command = {"cloison-cc",
                                         PLAIN_TARGET,
                                         "-resource-dir",
                                         CLANG_RESOURCES,
                                         "-nostdlibinc",
                                         "-fintegrated-as",
                                         "-funsigned-char",
                                         "-ffp-contract=off",
                                         "-fno-math-errno",
                                         "-Wno-bit-int-extension",
                                         "-Wno-pointer-to-int-cast",
                                         "-Wno-int-to-pointer-cast",
                                         "-Qunused-arguments"};
    command.insert(command.end(), words.begin(), words.end());
    std::shared_ptr<CompilerInvocation> invocation = createInvocation(command);
    if (!invocation)
        return false;
    auto &macros = invocation->getPreprocessorOpts().Macros;
    for (ArrayRef<const char *> list : {ArrayRef(MACROS), ArrayRef(processor.macros)})
        for (const char *macro : list)
            macros.emplace(macros.begin(), macro, false);
    CodeGenOptions &options = invocation->getCodeGenOpts();
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly); /* For errors. */
    options.DiscardValueNames = false;                           /* For keep_provenance. */
    source.optimization = options.OptimizationLevel;
    source.for_size = options.OptimizeSize;
    invocation->getFrontendOpts().DisableFree = false;

    CompilerInstance compiler(invocation);
    compiler.createVirtualFileSystem();
    auto *messages = new Messages(llvm::errs(), compiler.getDiagnosticOpts());
    compiler.createDiagnostics(messages);
    messages->take_over(compiler.getDiagnostics());
    if (invocation->getFrontendOpts().ProgramAction == frontend::PrintPreprocessedInput) {
        ForCapabilities<PrintPreprocessedAction> action;
        return compiler.ExecuteAction(action);
    }
    if (invocation->getFrontendOpts().ProgramAction == frontend::RunPreprocessorOnly) {
        ForCapabilities<PreprocessOnlyAction> action;
        return compiler.ExecuteAction(action);
    }
    Translation action(context, source);
    return compiler.ExecuteAction(action);
}
