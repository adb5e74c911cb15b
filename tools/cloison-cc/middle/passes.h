/* What happens to a module between clang and the back end, in this order. */
#ifndef CLOISON_CC_MIDDLE_PASSES_H
#define CLOISON_CC_MIDDLE_PASSES_H

#include "tools/cloison-cc/frontend/source.h"
#include "tools/cloison-cc/ir.h"

/* Errors for what cannot be compiled, while the code is still as it was written. */
void check_constructs(llvm::Module &module);
/* Numbers the labels whose addresses are taken, and makes a computed goto a switch. */
void lower_labels(llvm::Function &function);
/* Gives each output of an empty assembly statement the value that went in. */
void lower_barriers(llvm::Function &function);
/* Makes them plain accesses, which they are while there is one thread. */
void lower_atomics(llvm::Function &function);
/* Gives each argument and result the type in which the convention passes it. */
void lower_signatures(Source &source, const Processor &processor);
/* Keeps each intptr_t and uintptr_t as a capability. */
void keep_provenance(Source &source);
/* Hides each copy that may move capabilities from the optimizer, which would split it. */
void protect_copies(llvm::Function &function);
void optimize(llvm::Module &module, unsigned level, bool for_size);
/* Keeps a pointer's tag where the optimizer has sent it far out of bounds and back. */
void separate_offsets(llvm::Function &function);
/* These leave only what the back end has steps for. */
void lower_intrinsics(llvm::Function &function);
void lower_arithmetic(llvm::Function &function, const Processor &processor);

/* Whether it widens an intptr_t or a uintptr_t, to store it. */
bool is_intcap_store(const llvm::Value *value);
/* For lower_intrinsics. */
void lower_copy(llvm::MemIntrinsic &call);

#endif
