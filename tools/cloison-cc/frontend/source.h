/* A source file as clang has translated it, with the facts about types that its IR lacks. */
#ifndef CLOISON_CC_FRONTEND_SOURCE_H
#define CLOISON_CC_FRONTEND_SOURCE_H

#include <map>
#include <set>

#include "tools/cloison-cc/backend/processor.h"

namespace llvm
{
class LLVMContext;
class Module;
class Type;
} // namespace llvm

/* Calls of these stand around each argument and each call whose type is intptr_t or uintptr_t. */
constexpr char ARGUMENT_MARK[] = "cloison.argument";
constexpr char RESULT_MARK[] = "cloison.result";

/* Starts the name of a long variable whose type was taken from arithmetic on an intptr_t. */
constexpr char INFERRED_PREFIX[] = "cloison.inferred.";

/* A static intptr_t that is to hold an address holds this plus N; the pointer PREFIX N, the
 * address. */
constexpr uint64_t FIRST_STAND_IN = 0x5c10'15a7'0000'0000;
constexpr char STAND_IN_PREFIX[] = "cloison.address.";

struct Source {
    std::unique_ptr<llvm::Module> module; /* Null if the file was only preprocessed or checked. */
    std::map<const llvm::Type *, Shape> shapes;
    std::set<std::string> capability_results; /* Functions that return intptr_t or uintptr_t. */
    uint64_t stand_in_count = 0;
    unsigned optimization = 0;
    bool for_size = false;
};

/* Takes a command line of clang's for one file. -E writes to `output`. False after an error. */
bool translate(const Processor &processor, const std::vector<const char *> &words,
               const std::string &output, llvm::LLVMContext &context, Source &source);

#endif
