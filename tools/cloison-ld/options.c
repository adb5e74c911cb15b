#include "tools/cloison-ld/options.h"

#include <string.h>

#include "tools/cloison-ld/report.h"
#include "tools/lib/response.h"

struct cursor {
    const char **at; /* In a list that ends with NULL. */
};

/* lld takes a long option with one dash or two. */
static const char *after_long(const char *argument, const char *name)
{
    return text_after(argument + (argument[1] == '-' ? 2 : 1), name);
}

static bool is_flag(const struct cursor *cursor, const char *name)
{
    const char *rest = after_long(*cursor->at, name);
    return rest && !*rest;
}

static const char *next_value(struct cursor *cursor)
{
    if (!cursor->at[1])
        fatal("%s needs a value", *cursor->at);
    return *++cursor->at;
}

/* The value of --NAME=VALUE or --NAME VALUE; NULL for another option. */
static const char *long_value(struct cursor *cursor, const char *name)
{
    const char *rest = after_long(*cursor->at, name);
    if (!rest || (*rest && *rest != '='))
        return NULL;
    return *rest ? rest + 1 : next_value(cursor);
}

static const char *short_value(struct cursor *cursor, const char *option)
{
    const char *rest = text_after(*cursor->at, option);
    return rest && !*rest ? next_value(cursor) : rest;
}

static bool take_own(struct options *options, struct cursor *cursor)
{
    const char *policy = long_value(cursor, "compartment-policy");
    if (policy && !*policy)
        fatal("--compartment-policy needs a value");
    if (policy)
        list_add(&options->policies, policy);
    else if (is_flag(cursor, "no-default-compartment"))
        options->no_default = true;
    else if (is_flag(cursor, "no-compartment-inference"))
        options->no_inference = true;
    else if (is_flag(cursor, "allow-empty-compartments"))
        options->allow_empty = true;
    else if (is_flag(cursor, "verbose-c18n"))
        options->verbose = true;
    else
        return false;
    return true;
}

static bool take_report(struct cursor *cursor)
{
    static const char *const flags[] = {"v",
                                        "V",
                                        "M",
                                        "t",
                                        "trace",
                                        "verbose",
                                        "cref",
                                        "print-map",
                                        "time-trace",
                                        "print-gc-sections",
                                        "print-icf-sections",
                                        "print-memory-usage"};
    static const char *const valued[] = {"Map",
                                         "trace-symbol",
                                         "reproduce",
                                         "why-extract",
                                         "print-archive-stats",
                                         "print-symbol-order",
                                         "print-gc-sections",
                                         "why-live",
                                         "time-trace"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (is_flag(cursor, flags[i]))
            return true;
    for (size_t i = 0; i < sizeof valued / sizeof *valued; i++)
        if (long_value(cursor, valued[i]))
            return true;
    return short_value(cursor, "-y") != NULL;
}

static void observe(struct options *options, struct cursor *cursor)
{
    const char *argument = *cursor->at;
    if (NAME_MATCHES(argument, "-r", "-relocatable", "--relocatable", "-[nN]", "*-[no]magic",
                     "*-oformat=binary", "*-rsp-quoting=windows", "*-shuffle-sections*", "--unique",
                     "-unique", "*-branch-to-branch", "*-fat-lto-objects") &&
        !strstr(argument, "-no-"))
        options->unsupported = argument;
    else if (NAME_MATCHES(argument, "-T*", "-script*", "--script*", "-dT*", "-default-script*",
                          "--default-script*"))
        options->has_script |= !NAME_MATCHES(argument, "-Ttext*", "-Tdata*", "-Tbss*");
    else if (is_flag(cursor, "fatal-warnings") || is_flag(cursor, "no-fatal-warnings"))
        options->fatal_warnings = is_flag(cursor, "fatal-warnings");
    else if (is_flag(cursor, "version") || is_flag(cursor, "help"))
        options->only_asks = true;
    else if (text_after(argument, "-O"))
        options->optimizes = text_number(short_value(cursor, "-O")) > 1;
    else if (NAME_MATCHES(argument, "*-icf=all", "*-icf=safe"))
        options->folds_code = true;
    else if (!NAME_MATCHES(argument, "-orphan-handling*", "-oformat*"))
        options->output =
            long_value(cursor, "output") ?: short_value(cursor, "-o") ?: options->output;
}

static void take(struct options *options, struct cursor *cursor)
{
    const char **first = cursor->at;
    bool is_report = false;
    if (**first == '-') {
        if (take_own(options, cursor))
            return;
        const char *dependency_file = long_value(cursor, "dependency-file");
        options->dependency_file = dependency_file ?: options->dependency_file;
        is_report = dependency_file || take_report(cursor);
        if (!is_report)
            observe(options, cursor);
    }
    for (; first <= cursor->at; first++) {
        list_add(&options->arguments, *first);
        if (!is_report)
            list_add(&options->trial_arguments, *first);
    }
}

void options_read(struct options *options, char **arguments)
{
    *options = (struct options){.output = "a.out"};
    for (struct cursor cursor = {response_expand(arguments, fatal)}; *cursor.at; cursor.at++)
        take(options, &cursor);
}
