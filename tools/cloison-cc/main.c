/* The driver: it has cloison-compile make each object file, and lld link them. */
#include <string.h>
#include <sys/stat.h>

#include "tools/cloison-cc/link.h"
#include "tools/cloison-cc/programs.h"

static const char *renamed(const char *path, const char *suffix)
{
    const char *name = text_file_name(path), *dot = strrchr(name, '.');
    return policy_format("%.*s%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name, suffix);
}

static const char *output_for(const struct command *command, const struct source *source)
{
    switch (command->stage) {
    case STAGE_PREPROCESS:
        return command->output ?: "-";
    case STAGE_CHECK:
        return "/dev/null";
    case STAGE_LINK:
        return scratch_file(renamed(source->path, ".o"));
    default:
        return command->output
                   ?: renamed(source->path, command->stage == STAGE_COMPILE ? ".s" : ".o");
    }
}

static void protect_inputs(const struct command *command)
{
    struct stat output, input;
    if (!command->output || stat(command->output, &output) != 0 || !S_ISREG(output.st_mode))
        return;
    list_each (path, &command->inputs)
        if (stat(*path, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            fail("%s: it is an input, and writing to it would destroy it", command->output);
}

static void compile(struct command *command)
{
    word_list words = {0};
    add_words(&words, installed("libexec/cloison/cloison-compile"), command->target,
              command->stage == STAGE_PREPROCESS ? "-E"
              : command->stage <= STAGE_COMPILE  ? "-S"
                                                 : "-c");
    list_each (source, &command->sources) {
        const char *output = output_for(command, source);
        if (command->stage >= STAGE_COMPILE && strcmp(source->language, "c-header") == 0)
            fail("%s: headers cannot be precompiled", source->path);
        bool is_kept = command->stage != STAGE_CHECK && command->stage != STAGE_LINK;
        add_words(&words, policy_format("%s:%s", source->language, source->path), output,
                  is_kept ? output : command->output ?: renamed(source->path, ".o"));
        command->linker_words.items[source->link_word] = output;
    }
    add_words(&words, "--");
    words_append(&words, &command->compiler_words);
    if (!command->omits_headers)
        add_words(&words, "-isystem", installed("lib/cloison/include"));
    run(command, words, NULL);
}

int main(int count, char **arguments)
{
    (void)count;
    struct command command = command_read(arguments + 1);
    if (command.output && command.sources.count > 1 && command.stage != STAGE_LINK)
        fail("-o cannot name the outputs of several files");
    protect_inputs(&command);
    if (command.sources.count)
        compile(&command);
    if (command.stage == STAGE_LINK && command.is_partial)
        link_partly(&command);
    else if (command.stage == STAGE_LINK)
        link_output(&command);
    return 0;
}
