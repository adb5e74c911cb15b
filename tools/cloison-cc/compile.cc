/*
 * The part of cloison-cc that needs LLVM. One process takes all the sources of a command, since
 * starting costs more than a small file does.
 *
 * usage: cloison-compile TARGET -E|-S|-c [INPUT OUTPUT GOAL]... -- [OPTION OF CLANG'S]...
 * An INPUT is LANGUAGE:PATH, with a language of -x. GOAL is the file that -MD names its rule after.
 */
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>

#include "tools/cloison-cc/backend/assemble.h"
#include "tools/cloison-cc/backend/unit.h"
#include "tools/cloison-cc/middle/passes.h"

using namespace llvm;

static std::string assembly_of(Source &source, Processor &processor)
{
    Module &module = *source.module;
    check_constructs(module);
    for (Function &function : module) {
        lower_labels(function);
        lower_barriers(function);
        lower_atomics(function);
    }
    lower_signatures(source, processor);
    keep_provenance(source);
    for (Function &function : module)
        protect_copies(function);
    optimize(module, source.optimization, source.for_size);
    for (Function &function : module) {
        separate_offsets(function);
        lower_intrinsics(function);
        lower_arithmetic(function, processor);
    }
    return Unit(module, processor).write();
}

static std::optional<std::string> read_file(const std::string &path)
{
    auto file = MemoryBuffer::getFileOrSTDIN(path);
    if (!file)
        errs() << "cloison-cc: error: " << path << ": " << file.getError().message() << "\n";
    return file ? std::optional((*file)->getBuffer().str()) : std::nullopt;
}

static bool write_file(const std::string &path, const std::string &bytes)
{
    Error error = writeToOutput(path, [&](raw_ostream &file) {
        file << bytes;
        return Error::success();
    });
    bool is_written = !error;
    logAllUnhandledErrors(std::move(error), errs(), "cloison-cc: error: ");
    return is_written;
}

constexpr int JOB_WORDS = 3;

static bool compile(Processor &processor, StringRef stage, char **job,
                    std::vector<const char *> words)
{
    StringRef input = job[0];
    std::string output = job[1];
    std::string language = input.split(':').first.str(), path = input.split(':').second.str();
    LLVMContext context;
    Source source;
    auto run_clang = [&](const char *action, const std::string &made) {
        words.insert(words.end(), {action, "-x", language.c_str(), path.c_str(), "-o", job[2]});
        return translate(processor, words, made, context, source);
    };
    if (stage == "-E")
        return run_clang("-E", output);
    std::optional<std::string> text;
    if (language == "assembler") {
        text = read_file(path);
    } else if (language == "assembler-with-cpp") {
        SmallString<128> expanded;
        sys::fs::createTemporaryFile("cloison-cc", "s", expanded);
        if (run_clang("-E", std::string(expanded)))
            text = read_file(std::string(expanded));
        sys::fs::remove(expanded);
    } else if (run_clang("-c", output)) {
        text = assembly_of(source, processor);
    }
    if (text && stage == "-c")
        text = assemble(processor, *text, path);
    return text && write_file(output, *text);
}

int main(int count, char **arguments)
{
    InitLLVM llvm(count, arguments);
    setBugReportMsg("cloison-cc: the compiler has a fault of its own\n");
    char **end = arguments + count, **options = std::find(arguments, end, StringRef("--"));
    if (options == end || options - arguments < 3 || (options - arguments - 3) % JOB_WORDS) {
        errs() << "cloison-compile is for cloison-cc to run\n";
        return 2;
    }
    auto processor = StringRef(arguments[1]) == "morello" ? make_morello() : make_riscv();
    bool succeeded = true;
    for (char **job = arguments + 3; job < options; job += JOB_WORDS)
        succeeded &= compile(*processor, arguments[2], job, {options + 1, end});
    return !succeeded;
}
