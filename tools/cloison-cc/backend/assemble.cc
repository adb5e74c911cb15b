#include "tools/cloison-cc/backend/assemble.h"

#include <llvm-c/Target.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

template <typename Type> static std::unique_ptr<Type> own(Type *pointer)
{
    return std::unique_ptr<Type>(pointer);
}

std::optional<std::string> assemble(const Processor &processor, const std::string &assembly,
                                    const std::string &name)
{
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmParser();
    LLVMInitializeRISCVTargetInfo();
    LLVMInitializeRISCVTargetMC();
    LLVMInitializeRISCVAsmParser();
    Triple triple(Triple::normalize(processor.triple));
    std::string error;
    const Target &target = *TargetRegistry::lookupTarget(triple, error);
    MCTargetOptions options;
    SourceMgr sources;
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(assembly, name), {});
    auto registers = own(target.createMCRegInfo(triple));
    auto syntax = own(target.createMCAsmInfo(*registers, triple, options));
    auto features = own(target.createMCSubtargetInfo(triple, "", processor.features));
    auto instructions = own(target.createMCInstrInfo());
    MCContext context(triple, syntax.get(), registers.get(), features.get(), &sources, &options);
    auto sections = own(target.createMCObjectFileInfo(context, true));
    context.setObjectFileInfo(sections.get());

    SmallString<0> object;
    raw_svector_ostream output(object);
    auto backend = own(target.createMCAsmBackend(*features, *registers, options));
    auto writer = backend->createObjectWriter(output);
    auto streamer = own(target.createMCObjectStreamer(
        triple, context, std::move(backend), std::move(writer),
        own(target.createMCCodeEmitter(*instructions, context)), *features));
    auto parser = own(createMCAsmParser(sources, context, *streamer, *syntax));
    auto target_parser = own(target.createMCAsmParser(*features, *parser, *instructions, options));
    parser->setTargetParser(*target_parser);
    if (parser->Run(false))
        return std::nullopt;
    return std::string(object);
}
