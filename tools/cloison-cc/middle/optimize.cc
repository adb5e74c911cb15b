/* LLVM's own pipelines, through the C interface, whose header costs nothing to compile. */
#include <llvm-c/Transforms/PassBuilder.h>

#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

void optimize(Module &module, unsigned level, bool for_size)
{
    for (Function &function : module) {
        /* The library calls that it would add take pointers that are no capabilities. */
        function.addFnAttr("no-builtins");
        function.addFnAttr(Attribute::NoImplicitFloat); /* And so no vectors. */
    }
    module.getContext().setDiscardValueNames(true);
    std::string pipeline = "default<O" + (for_size ? "s" : std::to_string(level)) + ">";
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopUnrolling(options, level > 2);
    cantFail(unwrap(LLVMRunPasses(wrap(&module), pipeline.c_str(), nullptr, options)));
    LLVMDisposePassBuilderOptions(options);
}
