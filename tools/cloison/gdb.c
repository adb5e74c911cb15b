/* Starts GDB with the extension loaded, and with `cloison run` in front of each program it runs. */
#include "tools/cloison/gdb.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/session.h"
#include "launch/program.h"
#include "tools/cloison/run.h"
#include "tools/lib/helper_words.h"

#define EXTENSION_PATH "/share/cloison/gdb/load.py"
/* GDB's name, two options with their values, and the closing NULL. */
#define ADDED_WORDS 6

static const char usage[] =
    "usage: cloison gdb [OPTION]... [GDB-OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "       cloison gdb [GDB-OPTION]... -c CORE -- PROGRAM\n"
    "       cloison gdb [GDB-OPTION]... -p PID\n"
    "\n"
    "Starts GDB with Cloison's extension. GDB's `run` starts PROGRAM in compartments.\n"
    "\n"
    "The OPTIONs are those of `cloison run`: --policy FILE, --policy-dir PATH, --audit,\n"
    "--heap KIND, --log FILE, --stats FILE, --trace FILE, --profile and --no-follow. Every other\n"
    "word before `--` goes to GDB.\n";

static const struct run_option {
    const char *name;
    bool has_value, is_file;
} run_options[] = {
    {"--policy", true, true},  {"--policy-dir", true, true},  {"--stats", true, true},
    {"--trace", true, true},   {"--log", true, true},         {"--heap", true, false},
    {"--audit", false, false}, {"--no-follow", false, false}, {"--profile", false, false}};

static const struct run_option *run_option_in(const char *word)
{
    for (size_t i = 0; i < sizeof run_options / sizeof *run_options; i++) {
        const char *rest = text_after(word, run_options[i].name);
        if (rest && (!*rest || (*rest == '=' && run_options[i].has_value)))
            return &run_options[i];
    }
    return NULL;
}

/* GDB hands the wrapper to a shell. */
static void put_quoted(FILE *wrapper, const char *text)
{
    fputc('\'', wrapper);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", wrapper);
        else
            fputc(*text, wrapper);
    fputc('\'', wrapper);
}

static void put_value(FILE *wrapper, const struct run_option *option, const char *value)
{
    if (!value || !*value)
        refuse("%s needs a value", option->name);
    if (strcmp(option->name, "--policy") == 0 && access(value, R_OK) != 0)
        refuse("%s: %s", value, strerror(errno));
    fputc(' ', wrapper);
    /* GDB's folder may change before the program runs. */
    bool is_journal = strcmp(option->name, "--log") == 0 && strcmp(value, LOG_JOURNAL) == 0;
    if (option->is_file && *value != '/' && !is_journal) {
        char folder[PATH_MAX];
        if (!getcwd(folder, sizeof folder))
            refuse("%s: the current folder: %s", value, strerror(errno));
        put_quoted(wrapper, folder);
        fputc('/', wrapper);
    }
    put_quoted(wrapper, value);
}

/* Shares the words out between the wrapper and GDB's own command line. */
static void sort_words(char **words, FILE *wrapper, char **for_gdb)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        const struct run_option *option = run_option_in(*words);
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            print_and_exit(usage);
        if (!option) {
            *for_gdb++ = *words;
            continue;
        }
        fprintf(wrapper, " %s", option->name);
        const char *joined = strchr(*words, '=');
        if (option->has_value)
            put_value(wrapper, option, joined ? joined + 1 : *++words);
    }
    if (!*words)
        return;
    if (!words[1])
        refuse("no program was named; `cloison gdb --help` shows how");
    struct program program = {0};
    program_inspect(&program, AT_FDCWD, words[1], 0);
    if (program.is_pure_capability)
        refuse("%s: GDB cannot follow a CHERI program into the capability machine", words[1]);
    *for_gdb++ = "--args";
    while (*++words)
        *for_gdb++ = *words;
}

void debug_in_gdb(const char *home, int count, char **arguments)
{
    if (count < 2)
        refuse("no program was named; `cloison gdb --help` shows how");
    char extension[PATH_MAX], *setting = NULL;
    text_format(extension, sizeof extension, "%s" EXTENSION_PATH, home);
    if (access(extension, R_OK) != 0)
        refuse("%s: %s", extension, strerror(errno));

    size_t size;
    FILE *wrapper = open_memstream(&setting, &size);
    char **command = calloc((size_t)count + ADDED_WORDS, sizeof *command);
    if (!wrapper || !command)
        refuse("%s", strerror(ENOMEM));
    fputs("set exec-wrapper ", wrapper);
    put_quoted(wrapper, home);
    fputs(FRONT_PATH " run", wrapper);
    sort_words(arguments + 1, wrapper, command + ADDED_WORDS - 1);
    fputs(" --", wrapper);
    if (fclose(wrapper) != 0)
        refuse("%s", strerror(errno));

    memcpy(command, (char *[]){"gdb", "-ix", extension, "-iex", setting},
           (ADDED_WORDS - 1) * sizeof *command);
    execvp(command[0], command);
    int error = errno;
    say("cannot run gdb: %s", strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
