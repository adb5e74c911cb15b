#include "tools/cloison-cc/command.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/cloison-cc/programs.h"
#include "tools/lib/response.h"

/* Scripts such as zlib's configure look for that name, to know which options there are. */
static const char version[] = "cloison-cc " CLOISON_VERSION ", based on clang\n";

static const char usage[] =
    "usage: cloison-cc --target=morello|riscv [OPTION]... FILE...\n"
    "\n"
    "Compiles C to pure-capability code, and links programs and libraries for `cloison run`.\n"
    "It takes the options of cc: -c, -S, -E, -o, -O, -I, -D, -W, -MD, -shared, -l, @FILE and so "
    "on.\n"
    "\n"
    "  -Wl,--compartment-policy=FILE      split the output by the policy's \"files\"\n"
    "  -Wl,--allow-empty-compartments     leave out a compartment that matches no file\n";

/* `patterns` are globs, with a space between each two. */
static bool is_any(const char *word, const char *patterns)
{
    char *list = policy_format("%s", patterns), *rest = list;
    bool matches = false;
    for (const char *pattern; !matches && (pattern = strsep(&rest, " "));)
        matches = fnmatch(pattern, word, 0) == 0;
    free(list);
    return matches;
}

static const char *language_of(const char *path)
{
    if (is_any(path, "*.cc *.cpp *.cxx *.C *.m *.mm"))
        fail("%s: only C and assembly can be compiled", path);
    return is_any(path, "*.c -")      ? "c"
           : is_any(path, "*.h")      ? "c-header"
           : is_any(path, "*.i")      ? "cpp-output"
           : is_any(path, "*.s")      ? "assembler"
           : is_any(path, "*.S *.sx") ? "assembler-with-cpp"
                                      : NULL;
}

static void add_input(struct command *command, const char *path, const char *language)
{
    language = language ?: language_of(path);
    if (language && !is_any(language, "c c-header cpp-output assembler assembler-with-cpp"))
        fail("-x %s: only C and assembly can be compiled", language);
    if (language)
        list_add(&command->sources, (struct source){path, language, command->linker_words.count});
    list_add(&command->linker_words, path);
    list_add(&command->inputs, path);
}

/* The C library holds what these do elsewhere. */
static bool is_in_c_library(const char *option)
{
    return is_any(option, "-lc -lm -ldl -lrt -lpthread -lutil -latomic -lgcc -lgcc_s");
}

static void add_linker_word(struct command *command, const char *word)
{
    const char *policy = text_after(word, "--compartment-policy=");
    word_list *words = &command->linker_words;
    if (words->count && strcmp(words->items[words->count - 1], "--compartment-policy") == 0)
        policy = word, words->count--;
    if (policy)
        list_add(&command->policies, policy);
    else if (strcmp(word, "--allow-empty-compartments") == 0)
        command->allows_empty_compartments = true;
    /* The converter needs the symbols, and the loader reads no other kind of hash table. */
    else if (!is_any(word, "-s --strip-all -x --discard-all --hash-style=*") &&
             !is_in_c_library(word))
        list_add(words, word);
}

static void stop_at(struct command *command, enum stage stage)
{
    command->stage = stage < command->stage ? stage : command->stage;
}

static void answer(const char *text)
{
    exit(fputs(text, stdout) == EOF || fflush(stdout) != 0);
}

static void take_flag(struct command *command, const char *word)
{
    command->omits_headers |= is_any(word, "-nostdinc -nostdlibinc");
    if (is_any(word, "-M -MM"))
        list_add(&command->compiler_words, word);
    if (is_any(word, "-E -M -MM"))
        stop_at(command, STAGE_PREPROCESS);
    else if (is_any(word, "-fsyntax-only -S -c"))
        stop_at(command, word[1] == 'f'   ? STAGE_CHECK
                         : word[1] == 'S' ? STAGE_COMPILE
                                          : STAGE_ASSEMBLE);
    else if (is_any(word, "--help"))
        answer(usage);
    else if (is_any(word, "--version"))
        answer(version);
    else if (is_any(word, "-dumpversion"))
        answer(CLOISON_VERSION "\n");
    else if (is_any(word, "-print-prog-name=ld"))
        answer("ld.lld\n");
    else if (is_any(word, "-print-prog-name=* -print-file-name=*"))
        answer(policy_format("%s\n", strchr(word, '=') + 1));
    else if (is_any(word, "-v"))
        command->is_verbose = true;
    else if (is_any(word, "-shared"))
        command->is_shared = true;
    else if (is_any(word, "-static -static-pie"))
        command->takes_only_archives = true;
    else if (is_any(word, "-r"))
        command->is_partial = true;
    else if (is_any(word, "-rdynamic"))
        add_linker_word(command, "--export-dynamic");
    else if (is_any(word, "-nostdlib -nostartfiles -nodefaultlibs")) {
        command->omits_start |= strcmp(word, "-nodefaultlibs") != 0;
        command->omits_libraries |= strcmp(word, "-nostartfiles") != 0;
    } else if (is_any(word, "-Wl,*")) {
        char *rest = policy_format("%s", word + strlen("-Wl,"));
        for (const char *part; (part = strsep(&rest, ","));)
            add_linker_word(command, part);
    } else if (is_any(word, "-s -g* -pie -no-pie -pipe -pthread -flto* -fuse-ld=* -static-libgcc "
                            "-m64 -mtune=* -m*omit-leaf-frame-pointer "
                            "-march=morello* -march=rv64*xcheri -mabi=purecap -mabi=l64pc128"))
        return;
    else if (is_any(word, "-m* -fsanitize=* -p -pg --coverage -fprofile-* -fopenmp* -emit-llvm "
                          "-print-* --print-* -dump* -fshort-wchar -fsplit-stack "
                          "-finstrument-* -save-temps* -###"))
        fail("%s is not supported", word);
    else
        list_add(&command->compiler_words, word);
}

static void add_library(struct command *command, const char *name)
{
    add_linker_word(command, policy_format("-l%s", name));
    list_add(&command->inputs, policy_format("-l%s", name));
}

/* The value of an option that has it attached, or as the next word. */
static const char *value_of(const char ***words, const char *option)
{
    const char *rest = text_after(**words, option);
    if (!rest || *rest)
        return rest;
    if (!*++*words)
        fail("%s needs a value", option);
    return **words;
}

struct command command_read(char **arguments)
{
    struct command command = {.stage = STAGE_LINK};
    const char *language = NULL, *value;
    bool wants_machine = false;
    for (const char **words = response_expand(arguments, fail); *words; words++) {
        const char *word = *words;
        if (word[0] != '-' || !word[1]) {
            add_input(&command, word, language);
        } else if ((value = text_after(word, "--target=")) ||
                   (is_any(word, "-target --target") && (value = value_of(&words, word)))) {
            command.target = value;
        } else if (is_any(word, "-dumpmachine")) {
            wants_machine = true;
        } else if ((value = value_of(&words, "-o"))) {
            command.output = value;
        } else if ((value = value_of(&words, "-x"))) {
            language = strcmp(value, "none") == 0 ? NULL : value;
        } else if ((value = value_of(&words, "-l"))) {
            add_library(&command, value);
        } else if ((value = value_of(&words, "-L"))) {
            add_linker_word(&command, policy_format("-L%s", value));
        } else if ((value = value_of(&words, "-Xlinker"))) {
            add_linker_word(&command, value);
        } else if (is_any(word, "-u -z -e")) {
            add_linker_word(&command, word);
            add_linker_word(&command, value_of(&words, word));
        } else if (is_any(word,
                          "-[ABDUI] -M[FJTQ] -include --include -imacros -isystem -iquote "
                          "-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot --sysroot "
                          "-Xassembler -Xclang -Xpreprocessor --param")) {
            list_add(&command.compiler_words, word);
            list_add(&command.compiler_words, value_of(&words, word));
        } else {
            take_flag(&command, word);
        }
    }
    if (!command.target)
        fail("--target=morello or --target=riscv is needed");
    if (!is_any(command.target, "morello riscv"))
        fail("--target=%s: the targets are morello and riscv", command.target);
    if (wants_machine)
        answer(*command.target == 'm' ? "aarch64-unknown-linux-musl\n"
                                      : "riscv64-unknown-linux-musl\n");
    if (command.is_verbose)
        fputs(version, stderr);
    if (!command.inputs.count && command.is_verbose)
        exit(0);
    if (!command.inputs.count)
        fail("no input files");
    if (command.is_partial && command.policies.count)
        fail("-r: a compartment policy is for the link of a program or a library");
    return command;
}
