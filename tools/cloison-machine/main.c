/* The host's side of the CHERI targets. `cloison run` hands pure-capability programs to it. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/purecap/bundle.h"
#include "formats/session.h"
#include "policy/files/memory.h"
#include "tools/cloison-machine/crossings.h"
#include "tools/cloison-machine/emulator.h"
#include "tools/lib/boot/console.h"
#include "tools/lib/stats_report.h"

static const char usage[] =
    "usage: cloison-machine run  [PROTECTION]... [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "       cloison-machine pack [PROTECTION]... -o IMAGE [--] PROGRAM [ARGUMENT]...\n"
    "       cloison-machine boot [OPTION]... IMAGE\n"
    "\n"
    "Runs a Morello or CHERI-RISC-V pure-capability program, writes the image that would run it,\n"
    "or boots any image. PROTECTION is --policy, --heap or --audit, as for `cloison run`.\n"
    "\n"
    "  --emulator PATH   use this CHERI QEMU, and not the built-in machine\n"
    "  --colors          give a RISC-V image colored capabilities\n"
    "  --count           print the number of instructions\n"
    "  --limit N         fail after N instructions\n"
    "  --interrupt-at N  make the timer expire after N instructions\n"
    "  --log FILE        write a line for each instruction and exception\n";

struct request {
    LIST(const char *) policies;
    const struct policy_table *policy;
    uint32_t flags;
    int trace; /* Or -1. */
    const char *stats, *output, *emulator, *log;
    const char *built_in_option; /* The last one that an emulator cannot honour. */
    bool colors, counts;
    uint64_t limit, interrupt_at;
    char **operands;
};

static uint64_t number_for(const char *option)
{
    unsigned long number = text_number(optarg);
    if (strcmp(optarg, policy_format("%lu", number)) != 0)
        refuse("--%s %s: it must be a number", option, optarg);
    return number;
}

/* What `cloison run` was asked for. No program here can execute another, so none is followed. */
static void take_session(struct request *request, struct image file)
{
    const struct session *session = (const struct session *)file.bytes;
    if (file.size < sizeof *session || session->magic != SESSION_MAGIC ||
        session->version != SESSION_VERSION || file.size - sizeof *session != session->policy_size)
        refuse("%s: it is not a session of this version of Cloison", optarg);
    request->policy = session_policy(session);
    request->flags = session->audit ? BUNDLE_AUDIT : 0;
    request->flags |= session->heap == HEAP_COLORED ? heap_flags("colored") : 0;
    request->stats = *session->stats ? session->stats : NULL;
    request->trace = *session->trace.path ? session->trace.fd : -1;
}

static void take_option(struct request *request, const struct option *option)
{
    switch (option->val) {
    case 'p':
        list_add(&request->policies, optarg);
        break;
    case 'a':
        request->flags |= BUNDLE_AUDIT;
        break;
    case 'H':
        request->flags = (request->flags & BUNDLE_AUDIT) | heap_flags(optarg);
        break;
    case 's':
        take_session(request, image_read(optarg));
        break;
    case 'e':
        request->emulator = optarg;
        break;
    case 'o':
        request->output = optarg;
        break;
    case 'C':
        request->colors = true;
        break;
    case 'c':
        request->counts = true;
        break;
    case 'l':
        request->limit = number_for(option->name);
        break;
    case 'i':
        request->interrupt_at = number_for(option->name);
        break;
    default:
        request->log = optarg;
    }
    if (strchr("cliL", option->val))
        request->built_in_option = option->name;
}

/* `words` starts with the subcommand, which takes the options whose letters are `allowed`. */
static struct request read_request(int count, char **words, const char *allowed)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},  {"policy", required_argument, NULL, 'p'},
        {"audit", no_argument, NULL, 'a'},         {"heap", required_argument, NULL, 'H'},
        {"session", required_argument, NULL, 's'}, {"emulator", required_argument, NULL, 'e'},
        {"colors", no_argument, NULL, 'C'},        {"count", no_argument, NULL, 'c'},
        {"limit", required_argument, NULL, 'l'},   {"interrupt-at", required_argument, NULL, 'i'},
        {"log", required_argument, NULL, 'L'},     {0}};
    struct request request = {
        .trace = -1, .limit = MACHINE_NO_LIMIT, .interrupt_at = MACHINE_NO_LIMIT};
    for (int letter, index = 0, at = optind;
         (letter = getopt_long(count, words, "+:o:", options, &index)) != -1;
         index = 0, at = optind) {
        if (!strchr(allowed, letter))
            refuse(letter == ':' ? "%s needs a value" : "%s is not an option of `%s`", words[at],
                   words[0]);
        take_option(&request, &options[index]);
    }
    request.operands = words + optind;
    if (!*request.operands)
        refuse("no file was named; `cloison-machine --help` shows how");
    if (request.emulator && request.built_in_option)
        refuse("--%s needs the built-in machine, and not --emulator", request.built_in_option);
    return request;
}

static void protect_input(const struct request *request, const char *input)
{
    const char *outputs[] = {request->stats, request->output, request->log};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i] && same_file(outputs[i], input))
            refuse("%s: it is an input, and writing to it would destroy it", outputs[i]);
}

static struct image pack(const struct request *request)
{
    struct packing packing = {
        .policy = request->policy, .arguments = request->operands, .flags = request->flags};
    if (!packing.policy)
        packing.policy = policy_of_files(request->policies.items, request->policies.count);
    packing.objects = read_pure_capability_objects(*request->operands);
    list_each (object, &packing.objects)
        protect_input(request, object->path);
    list_each (policy, &request->policies)
        protect_input(request, *policy);
    packing.flags |= request->stats || request->trace >= 0 ? BUNDLE_WATCH : 0;
    return image_pack(&packing);
}

static void write_image(const char *path, struct image image)
{
    if (!path)
        refuse("pack needs -o IMAGE");
    struct report file;
    report_open(&file, path, policy_format("%d", getpid()));
    if (!report_write_bytes(&file, image.bytes, image.size))
        refuse("%s: cannot write the image: %s", path, strerror(errno));
}

static enum machine_stop run_machine(const struct request *request, struct machine *machine,
                                     struct console *console)
{
    FILE *log = request->log ? fopen(request->log, "we") : NULL;
    if (request->log && !log)
        refuse("%s: %s", request->log, strerror(errno));
    machine_trace(machine, log);
    if (request->interrupt_at < request->limit) {
        console_run(console, machine, request->interrupt_at);
        machine_interrupt(machine);
    }
    enum machine_stop stop = console_run(console, machine, request->limit);
    if (log && (ferror(log) | fclose(log)))
        refuse("%s: %s", request->log, strerror(errno));
    return stop;
}

static _Noreturn void boot(const struct request *request, struct image image)
{
    enum machine_isa isa;
    if (!machine_isa_of(image.bytes, image.size, &isa))
        refuse("%s: it is not a 64-bit ELF image for AArch64 or RISC-V", *request->operands);
    if (request->colors && isa == MACHINE_MORELLO)
        refuse("--colors: Morello has no colored capabilities");
    isa = request->colors ? MACHINE_RISCV_COLORED : isa;
    struct console console = {.output = stdout, .errors = stderr};
    FILE *uart = console_open(&console);
    console.host.may_fork = !request->log;
    struct machine *machine = policy_checked(machine_new(isa, uart));
    const char *damage = machine_load(machine, image.bytes, image.size);
    if (damage)
        refuse("%s: %s", *request->operands, damage);
    if (request->stats || request->trace >= 0)
        console.crossings = crossings_open(request->stats, request->trace);

    int status = request->emulator
                     ? emulator_run(request->emulator, isa, image, uart)
                     : machine_ending(machine, run_machine(request, machine, &console));
    fclose(uart);
    if (console.crossings)
        fclose(console.crossings);
    if (request->counts)
        say("%lu instructions", machine_instructions(machine));
    console_exit(&console, status);
}

int main(int count, char **words)
{
    const char *command = count > 1 ? words[1] : "";
    if (strcmp(command, "run") == 0) {
        struct request request = read_request(count - 1, words + 1, "paHsecliL");
        boot(&request, pack(&request));
    }
    if (strcmp(command, "boot") == 0) {
        struct request request = read_request(count - 1, words + 1, "eCcliL");
        if (request.operands[1])
            refuse("boot takes one image: '%s' is one word too many", request.operands[1]);
        protect_input(&request, *request.operands);
        boot(&request, image_read(*request.operands));
    }
    if (strcmp(command, "pack") == 0) {
        struct request request = read_request(count - 1, words + 1, "paHo");
        write_image(request.output, pack(&request));
        return 0;
    }
    if (strcmp(command, "--help") != 0)
        refuse("the commands are run, pack and boot; `cloison-machine --help` describes them");
    return fputs(usage, stdout) == EOF || fflush(stdout) != 0 ? EXIT_CLOISON_FAILED : 0;
}
