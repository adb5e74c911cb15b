/* cloison-ld: lld, with compartments placed by a policy. link.h describes the method. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/lld.h"
#include "tools/cloison-ld/report.h"
#include "tools/cloison-ld/script.h"

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Trial runs keep every symbol whatever the user asked, and save time on debugging information. */
#define TRIAL_ARGUMENTS "--strip-debug", "--discard-none"
/* Our script is given as an input, since --script would turn the user's --default-script off. */
#define SCRIPT_ARGUMENTS "--format=elf", scratch_path(SCRATCH_SCRIPT)

static const char usage[] =
    "usage: clang --ld-path=cloison-ld ... -Wl,--compartment-policy=FILE\n"
    "       gcc -B \"$(cloison-ld --print-dir)\" ... -Wl,--compartment-policy=FILE\n"
    "\n"
    "Links with lld, placing code and data in the compartments that a policy declares.\n"
    "\n"
    "  --compartment-policy=FILE    the policy; may be repeated. Without one, this is plain lld\n"
    "  --no-default-compartment     fail if a section is left in no declared compartment\n"
    "  --no-compartment-inference   do not move unclaimed sections to their only user\n"
    "  --allow-empty-compartments   leave out a compartment that matches nothing, and go on\n"
    "  --verbose-c18n               say where each section goes, and why\n"
    "  --print-dir                  print a folder in which this program is called ld\n"
    "\n"
    "CLOISON_LLD names the lld to run. Every other option is lld's:\n\n";

static int print_folder(void)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        fatal("cannot find this program's own path: %s", strerror(errno));
    char *wanted =
        policy_format("%.*s../libexec/cloison/linker", (int)(text_file_name(self) - self), self);
    char *folder = realpath(wanted, NULL);
    if (!folder)
        fatal("cannot find %s: %s", wanted, strerror(errno));
    puts(folder);
    finish_writing(stdout, "standard output");
    return EXIT_SUCCESS;
}

static void read_policy(struct link *link)
{
    const name_list *paths = &link->options.policies;
    char *error;
    link->policy = policy_read_files(paths->items, paths->count, &error);
    if (!link->policy)
        fatal("%s", error);
    struct policy_place place = link->policy->unlisted;
    const char *key = place.line ? "unlisted" : "builds";
    if (!place.line && link->policy->builds.count)
        place = policy_builds(link->policy)->place;
    for (uint32_t i = 0; !place.line && i < link->policy->compartments.count; i++) {
        place = policy_compartments(link->policy)[i].properties[POLICY_CAGED];
        key = "caged";
    }
    if (place.line)
        fatal("%s:%u:%u: \"%s\" cannot be embedded; put it in a policy for cloison run",
              policy_string(link->policy, place.file), place.line, place.column, key);
}

/* A static PIE has a dynamic section too, but no loader. */
static bool is_static(const struct elf_file *file)
{
    bool is_dynamic = false;
    list_each (section, &file->sections)
        is_dynamic |= section->header.sh_type == SHT_DYNAMIC;
    return !is_dynamic || (file->is_pie && !elf_file_has_interpreter(file));
}

static void link_plain(struct link *link)
{
    const char *path = scratch_path(SCRATCH_PLAIN_IMAGE);
    bool succeeded =
        lld_run_quietly(&link->options.trial_arguments,
                        ARGUMENTS(TRIAL_ARGUMENTS, "--trace", "--print-gc-sections", "-o", path,
                                  "--dependency-file", scratch_path(SCRATCH_DEPENDENCIES)));
    char *trace = read_text(scratch_path(SCRATCH_STDOUT));
    if (!succeeded) {
        inputs_explain_failure(trace);
        lld_fail();
    }
    Elf *elf = elf_open(path);
    if (!elf)
        fatal("cannot read lld's output %s: %s", path, strerror(errno));
    elf_file_read(&link->plain, elf, link->options.output);
    inputs_read(link, trace);
    if (is_static(&link->plain) && !link->is_probe)
        fatal("%s would be a static program, in which Cloison cannot enforce compartments",
              link->options.output);
}

/* Copy relocations are read from this output too, so they are stored in the plain way. */
static void link_placed(const struct link *link, struct image *image)
{
    script_write(link, NULL);
    if (!lld_run_quietly(&link->options.trial_arguments,
                         ARGUMENTS(TRIAL_ARGUMENTS, "--emit-relocs", "-z", "rela",
                                   "--pack-dyn-relocs=none", SCRIPT_ARGUMENTS, "-o",
                                   scratch_path(SCRATCH_PLACED_IMAGE))))
        lld_fail();
    image_read(image, link);
}

static void link_final(const struct link *link, const struct table *table)
{
    const struct options *options = &link->options;
    script_write(link, table);
    table_write_tail(table);
    if (!lld_run(&options->arguments,
                 ARGUMENTS(SCRIPT_ARGUMENTS, scratch_path(SCRATCH_TABLE), "--dependency-file=")))
        exit(EXIT_FAILURE);
    struct stat status;
    bool is_kept = lstat(options->output, &status) == 0 && S_ISREG(status.st_mode);
    const char *problem = is_kept ? table_verify(table, options->output) : NULL;
    if (problem) {
        unlink(options->output);
        fatal("%s: %s; a linker script or option may be the cause", options->output, problem);
    }
    if (options->dependency_file)
        dependencies_write(options);
}

static void link_with_policy(struct link *link)
{
    if (link->options.unsupported)
        fatal("%s cannot be used with --compartment-policy", link->options.unsupported);
    if (link->options.fatal_warnings)
        make_warnings_fatal();
    /* From -O2 on, lld 21 makes a call skip a function that only jumps to another, and its gate. */
    if (link->options.optimizes) {
        list_add(&link->options.arguments, "-O1");
        list_add(&link->options.trial_arguments, "-O1");
    }
    read_policy(link);
    link_plain(link);

    claim_files(link);
    units_collect(link);
    uses_collect(link);
    claim_units(link);
    infer_owners(link);
    settle_compartments(link);

    static struct image image;
    link_placed(link, &image);
    references_collect(&image);
    acls_enforce(&image);

    static struct table table;
    table_build(&table, &image);
    link_final(link, &table);
}

int main(int argc, char **argv)
{
    static struct link link;
    const char *only = argc == 2 ? argv[1] : "";
    if (strcmp(only, "--print-dir") == 0)
        return print_folder();
    /* lld's own answer follows, because configure scripts search it. */
    if (strcmp(only, "--help") == 0)
        fputs(usage, stdout);
    if (strcmp(only, "--version") == 0)
        puts("cloison-ld " CLOISON_VERSION);
    fflush(stdout);

    options_read(&link.options, argv + (argc > 0));
    bool is_plain = link.options.only_asks || probe_is_certain(link.options.output);
    if (link.options.policies.count && !is_plain) {
        link_with_policy(&link);
        return EXIT_SUCCESS;
    }
    if (link.options.no_default && !is_plain)
        fatal("--no-default-compartment needs --compartment-policy");
    return lld_run(&link.options.arguments, ARGUMENTS(NULL)) ? EXIT_SUCCESS : EXIT_FAILURE;
}
