#include "tools/cloison-inspect/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/lib/path.h"

/* The kernel's limits on #! lines. */
#define HEAD_BYTES 256
#define MOST_INTERPRETERS 5
#define BLANKS " \t"

void give_up(int status, const char *path, const char *cause)
{
    say("%s: %s", path, cause);
    exit(status);
}

static const char *search_path(const char *command)
{
    bool seen = false;
    const char *path = executable_in_path(command, &seen);
    if (path)
        return path;
    if (seen)
        give_up(EXIT_CANNOT_RUN, command, strerror(EACCES));
    give_up(EXIT_NOT_FOUND, command,
            access(command, F_OK) == 0 ? "not found in PATH; write ./ before a file in this folder"
                                       : "not found in PATH");
}

/* `label` is what messages call the file. */
static char *read_head(const char *path, const char *label)
{
    struct stat status;
    if (stat(path, &status) != 0)
        give_up(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, label, strerror(errno));
    if (!S_ISREG(status.st_mode))
        give_up(EXIT_CANNOT_RUN, label, "it is not a regular file");
    char *head = allocate_zeroed(HEAD_BYTES + 1);
    FILE *file = fopen(path, "rbe");
    if (!file || (fread(head, 1, HEAD_BYTES, file) == 0 && ferror(file)))
        give_up(EXIT_CANNOT_RUN, label, strerror(errno));
    fclose(file);
    return head;
}

/* Whoever writes "#!/usr/bin/env perl" means perl. Options and settings could change the answer. */
static const char *see_through_env(struct model *model, const char *env, char *arguments)
{
    const char *command = strtok(arguments, BLANKS);
    if (command && strcmp(command, "-S") == 0)
        command = strtok(NULL, BLANKS);
    if (command && *command != '-' && !strpbrk(command, "=$'\"\\"))
        return search_path(command);
    list_add(&model->warnings,
             {.kind = "script",
              .message = policy_format("only %s is checked, not the program that it starts", env)});
    return env;
}

static const char *interpreter_of(struct model *model, const char *script, char *line)
{
    line[strcspn(line, "\n")] = '\0';
    if (strchr(line, '\r'))
        give_up(EXIT_NOT_FOUND, script, "its #! line ends with a carriage return");
    line += strspn(line, BLANKS);
    const char *interpreter = strsep(&line, BLANKS);
    if (!*interpreter)
        give_up(EXIT_CANNOT_RUN, script, "its #! line names no interpreter");
    if (line && strcmp(text_file_name(interpreter), "env") == 0)
        return see_through_env(model, interpreter, line);
    return interpreter;
}

const char *find_program(struct model *model, const char *command)
{
    const char *path = search_path(command), *label = path;
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        char *head = read_head(path, label);
        if (memcmp(head, ELFMAG, SELFMAG) == 0)
            return path;
        if (strncmp(head, "#!", 2) != 0)
            give_up(EXIT_CANNOT_RUN, label, "it is neither an ELF file nor a #! script");
        path = interpreter_of(model, path, head + 2);
        label = policy_format("%s: interpreter %s", command, path);
    }
    give_up(EXIT_CANNOT_RUN, command, "its #! interpreters are nested too deeply");
}
