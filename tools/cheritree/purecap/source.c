#include "tools/cheritree/purecap/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/purecap/bundle.h"
#include "policy/files/memory.h"
#include "tools/cheritree/purecap/copies.h"
#include "tools/cheritree/purecap/explain.h"
#include "tools/cheritree/purecap/walk.h"
#include "tools/lib/boot/console.h"
#include "tools/lib/boot/pack.h"
#include "tools/lib/path.h"

static struct console console;

static struct packing packing_for(const struct options *options, const char *path)
{
    struct packing packing = {.arguments = options->operands};
    name_list policies = {0};
    list_each (word, &options->run_words) {
        if (strcmp(*word, "--audit") == 0)
            packing.flags |= BUNDLE_AUDIT;
        else if (strcmp(*word++, "--policy") == 0)
            list_add(&policies, *word);
        else
            packing.flags = (packing.flags & BUNDLE_AUDIT) | heap_flags(*word);
    }
    packing.policy = policy_of_files(policies.items, policies.count);
    packing.objects = read_pure_capability_objects(path);
    return packing;
}

static uint64_t loader_symbol(const definition_list *symbols, const char *name)
{
    list_each (symbol, symbols)
        if (strcmp(symbol->name, name) == 0)
            return symbol->start;
    refuse("the installed loader has no symbol %s; was it stripped?", name);
}

/* Returns false if the program has ended, and then its exit status. */
static bool run_to_breakpoint(const struct guest *guest, int *status)
{
    enum machine_stop stop = console_run(&console, guest->machine, MACHINE_NO_LIMIT);
    *status = stop == MACHINE_BREAKPOINT ? 0 : machine_ending(guest->machine, stop);
    if (ending_signal)
        console_exit(&console, *status);
    return stop == MACHINE_BREAKPOINT;
}

static void start(struct guest *guest, const struct packing *packing)
{
    struct image image = image_pack(packing);
    machine_isa_of(image.bytes, image.size, &guest->isa);
    console = (struct console){.output = stdout, .errors = stderr};
    guest->machine = policy_checked(machine_new(guest->isa, console_open(&console)));
    machine_load(guest->machine, image.bytes, image.size);
    definition_list symbols = read_definitions(loader_path(packing->objects.items->header), 0);
    guest->debug_address = loader_symbol(&symbols, "purecap_debug");
    machine_break_at(guest->machine, loader_symbol(&symbols, "purecap_linked"));
    int status;
    /* If the program ends before it is linked, the loader has printed the cause. */
    if (!run_to_breakpoint(guest, &status))
        exit(status > EXIT_NOT_FOUND ? EXIT_CLOISON_FAILED : status);
    machine_clear_breakpoints(guest->machine);
    guest_read(guest, &packing->objects);
}

static void run_to_function(const struct guest *guest, const struct options *options)
{
    const char *function = options->function, *program = *options->operands;
    uint64_t last = 0;
    list_each (file, &guest->files) {
        list_each (symbol, &file->symbols) {
            if (symbol->type != STT_FUNC || symbol->start == last ||
                !symbol_matches(symbol->name, file->name, function))
                continue;
            if (!machine_break_at(guest->machine, last = symbol->start))
                refuse("--at %s: too many functions have that name; write OBJECT:%s", function,
                       function);
        }
    }
    if (!last)
        refuse("--at %s: there is no function of that name in %s or its libraries", function,
               program);
    int status;
    for (unsigned long hits = 0; hits < options->hit; hits++) {
        if (run_to_breakpoint(guest, &status))
            continue;
        if (!hits)
            refuse("--at %s: it was never called; %s ended with status %d", function, program,
                   status);
        refuse("--hit %lu: %s was called only %lu time%s; %s ended with status %d", options->hit,
               function, hits, hits == 1 ? "" : "s", program, status);
    }
    machine_clear_breakpoints(guest->machine);
}

bool purecap_take_snapshot(struct snapshot *snapshot, const struct options *options)
{
    static struct guest guest;
    const char *path =
        options->function ? executable_in_path(*options->operands, &(bool){0}) : NULL;
    if (!path || !is_pure_capability_file(path))
        return false;
    struct packing packing = packing_for(options, path);
    start(&guest, &packing);
    *snapshot = (struct snapshot){.source = &purecap_source,
                                  .state = &guest,
                                  .moment = options_moment(options),
                                  .is_exact = true,
                                  .owners = guest.owners,
                                  .compartment_count = guest_loader(&guest),
                                  .hardware_rule = "the same: it has no other way to memory",
                                  .is_isolated = true,
                                  .secrets = options->secrets};
    if (options->from)
        snapshot_choose(snapshot, options->from);
    run_to_function(&guest, options);
    guest_read(&guest, &packing.objects);
    if (!options->from)
        snapshot->from = running_owner(&guest);
    walk_capabilities(snapshot, &guest);
    guest_find_copies(snapshot, &guest);
    return true;
}

int purecap_finish(const struct snapshot *snapshot, const struct options *options)
{
    int status = 0;
    if (!options->kills)
        run_to_breakpoint(snapshot->state, &status);
    return status;
}
