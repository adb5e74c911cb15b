/* The final run would list our temporary files, and a build tool would then link for ever. */
#include <string.h>

#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/link.h"
#include "tools/cloison-ld/report.h"

static void write_for_make(FILE *out, const char *path)
{
    for (; *path; path++) {
        if (*path == ' ' || *path == '#')
            fputc('\\', out);
        else if (*path == '$')
            fputc('$', out);
        fputc(*path, out);
    }
}

void dependencies_write(const struct options *options)
{
    const char *target = "/" SCRATCH_PLAIN_NAME ":";
    const char *inputs = strstr(read_text(scratch_path(SCRATCH_DEPENDENCIES)), target);
    if (!inputs)
        fatal("cannot write %s: lld's list of inputs has an unknown form",
              options->dependency_file);
    FILE *out = start_writing(options->dependency_file);
    write_for_make(out, options->output);
    fputc(':', out);
    list_each (policy, &options->policies) {
        fputs(" \\\n ", out);
        write_for_make(out, *policy);
    }
    fputs(inputs + strlen(target), out);
    list_each (policy, &options->policies) {
        fputc('\n', out);
        write_for_make(out, *policy);
        fputs(":\n", out);
    }
    finish_writing(out, options->dependency_file);
}
