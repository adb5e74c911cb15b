/*
 * Stock clang, with a target whose pointers are capabilities.
 *
 * intptr_t is _BitInt(64), which is given the size of a capability here. So it computes as a long
 * does, and the IR shows where one is loaded or stored. Where one is passed it looks like a long,
 * so those places are marked in the syntax tree.
 */
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/MacroBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "tools/cloison-cc/frontend/annotate.h"
#include "tools/cloison-cc/ir.h"

using namespace clang;

namespace
{

constexpr unsigned CAPABILITY_BITS = 8 * CAPABILITY_BYTES;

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
        if (mismatch_is_error)
            engine.setSeverity(MISMATCH, diag::Severity::Remark, {});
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
        consumers.push_back(make_annotator(context, *generator, source));
        consumers.push_back(std::move(owned));
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }

    void EndSourceFileAction() override
    {
        source.module = std::unique_ptr<llvm::Module>(generator->ReleaseModule());
    }
};

/* Null after an error. Clang itself would go on without an option that it does not know. */
std::unique_ptr<CompilerInvocation> invocation_for(ArrayRef<const char *> command)
{
    std::unique_ptr<DiagnosticOptions> settings = CreateAndPopulateDiagOpts(command);
    auto *printer = new TextDiagnosticPrinter(llvm::errs(), *settings);
    printer->setPrefix(command[0]);
    CreateInvocationOptions options;
    options.Diags =
        CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), *settings, printer);
    std::unique_ptr<CompilerInvocation> invocation = createInvocation(command, options);
    return options.Diags->hasErrorOccurred() ? nullptr : std::move(invocation);
}

} // namespace

bool translate(const Processor &processor, const std::vector<const char *> &words,
               const std::string &output, llvm::LLVMContext &context, Source &source)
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
    std::shared_ptr<CompilerInvocation> invocation = invocation_for(command);
    if (!invocation)
        return false;
    invocation->getFrontendOpts().OutputFile = output;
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
