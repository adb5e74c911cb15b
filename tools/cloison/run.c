/* Turns the options of `cloison run` into a session, and becomes the program. */
#include "tools/cloison/run.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/cloison/become.h"
#include "tools/cloison/options.h"
#include "tools/cloison/profiler.h"
#include "tools/lib/helper_words.h"

static const char usage[] =
    "usage: cloison run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs PROGRAM with itself and each of its libraries in a compartment of its own.\n"
    "\n"
    "  --policy FILE   group libraries and limit what they may use; may be repeated\n"
    "  --policy-dir PATH\n"
    "                  give each program that is executed PATH/NAME.json too, if it is there\n"
    "  --heap KIND     stop use after free; KIND is colored or quarantine\n"
    "  --audit         report each distinct violation once, and let it pass\n"
    "  --log FILE      also append each report to FILE, as a line of JSON; 'journal' sends\n"
    "                  it to systemd's journal\n"
    "  --stats FILE    write the count of crossings as JSON; %p in FILE gives one per process\n"
    "  --trace FILE    write a line for each crossing\n"
    "  --profile       keep compartments on one stack, for a profiler that unwinds with DWARF\n"
    "  --no-follow     run the programs that PROGRAM executes without compartments\n"
    "  --emulator PATH run a Morello or CHERI-RISC-V program on this CHERI QEMU, and not on\n"
    "                  the built-in machine\n"
    "  --help          print this text\n"
    "  --version       print the version\n"
    "\n"
    "The exit status is PROGRAM's, or 125 if Cloison fails, 126 if PROGRAM cannot be run,\n"
    "and 127 if it is not found.\n";

static char policy_folder[PATH_MAX];

static enum heap_kind heap_named(const char *name)
{
    if (strcmp(name, "colored") != 0 && strcmp(name, "quarantine") != 0)
        refuse("--heap %s: the choices are colored and quarantine", name);
    return strcmp(name, "colored") == 0 ? HEAP_COLORED : HEAP_QUARANTINE;
}

/*
 * Adds each policy to `policies`, and leaves optind at the program. Returns the emulator, if any.
 */
static const char *read_options(struct session *session, const char **policies, int count,
                                char **words)
{
    static const struct option options[] = {{"policy", required_argument, NULL, 'p'},
                                            {"audit", no_argument, NULL, 'a'},
                                            {"stats", required_argument, NULL, 's'},
                                            {"trace", required_argument, NULL, 't'},
                                            {"no-follow", no_argument, NULL, 'n'},
                                            {"heap", required_argument, NULL, 'H'},
                                            {"emulator", required_argument, NULL, 'e'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"policy-dir", required_argument, NULL, 'd'},
                                            {"log", required_argument, NULL, 'l'},
                                            {"profile", no_argument, NULL, 'P'},
                                            {0}};
    const char *emulator = NULL;
    for (int option; (option = getopt_long(count, words, "+:h", options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            *policies++ = optarg;
            break;
        case 'd':
            take_file(policy_folder, "--policy-dir");
            break;
        case 'a':
            session->audit = true;
            break;
        case 's':
            take_file(session->stats, "--stats");
            break;
        case 'l':
            take_file(log_destination, "--log");
            if (strcmp(optarg, LOG_JOURNAL) == 0)
                strcpy(log_destination, LOG_JOURNAL);
            break;
        case 't':
            take_file(session->trace.path, "--trace");
            break;
        case 'P':
            session->profile = true;
            break;
        case 'n':
            session->follow = false;
            break;
        case 'H':
            session->heap = heap_named(optarg);
            break;
        case 'e':
            emulator = optarg;
            break;
        case 'h':
            print_and_exit(usage);
        case 'v':
            print_and_exit(VERSION_LINE);
        default:
            refuse_option(option, words);
        }
    }
    if (optind == count)
        refuse("no program was named; `cloison run --help` shows how");
    return emulator;
}

void run(const char *home, int count, char **arguments)
{
    struct session *session = session_new(home);
    const char **policies = checked(calloc((size_t)count, sizeof *policies));
    const char *emulator = read_options(session, policies, count, arguments);
    if (!session->profile && is_under_dwarf_profiler()) {
        say("--profile is on for perf: compartments share one stack, unless any is confined or "
            "private");
        session->profile = true;
    }
    for (const char **policy = policies; *policy; policy++)
        protect_input(session, *policy);
    /* With no policy there is nothing to deny, so such an audit logs what one would need. */
    if (session->audit && *log_destination && !*policies && !*policy_folder)
        learn_set_up(session, true);
    session = *policy_folder ? session_with_policy_folder(session, policies, policy_folder)
                             : session_with_policies(session, policies);
    become(session, arguments + optind, emulator);
}
