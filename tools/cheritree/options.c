#include "tools/cheritree/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/secrets.h"

#define SEE_HELP "; `cheritree --help` shows how"

static const char usage[] =
    "usage: cheritree [--policy FILE]... --at FUNCTION [--hit N] [REPORT]... [--] PROGRAM "
    "[ARG]...\n"
    "       cheritree --pid PID [REPORT]...\n"
    "       cheritree --core FILE [REPORT]...\n"
    "       cheritree --diff BEFORE.json AFTER.json [--budget SIZE]\n"
    "\n"
    "Shows what one compartment holds pointers to, and what the hardware lets it touch.\n"
    "\n"
    "  --at FUNCTION       run PROGRAM under Cloison up to FUNCTION, or OBJECT:FUNCTION\n"
    "  --hit N             stop at its Nth call, not the first\n"
    "  --kill              then end PROGRAM, which otherwise runs on\n"
    "  --policy FILE, --audit, --heap KIND\n"
    "                      as for `cloison run`; the heap is colored unless you choose, and\n"
    "                      `none` leaves the program the one that it would have anyway\n"
    "  --pid PID           pause a process that runs under Cloison, and let it go on\n"
    "  --core FILE         read a core file of such a process\n"
    "  --thread TID        the thread whose compartment is meant, with --pid or --core\n"
    "  --diff              compare two files that --json wrote\n"
    "\n"
    "REPORT:\n"
    "  --from COMPARTMENT  start from this one, not from the one that is running\n"
    "  --why TARGET        print a shortest path to a compartment, a symbol or an 0xADDRESS\n"
    "  --find TEXT         list each copy of those bytes, and fail if it can read one\n"
    "  --find-file FILE    the same for a file's bytes, less the final line break of a text\n"
    "  --json FILE         write the intervals; - is standard output, in place of the summary\n"
    "  --svg FILE          draw them\n"
    "  --html FILE         write a page that shows the path to each\n"
    "  --budget SIZE       fail if its pointers reach more, such as 600kB; with --diff, if reach\n"
    "                      has grown by more, such as 0 or 5%\n"
    "  --writable-budget SIZE\n"
    "                      the same for what is writable\n"
    "  --hardware-budget SIZE, --hardware-writable-budget SIZE\n"
    "                      the same for what the hardware lets it touch\n"
    "\n"
    "The exit status is 1 over a budget or if it can read a secret, 125 if cheritree fails, 126\n"
    "if PROGRAM cannot be run and 127 if it is not found. Otherwise it is PROGRAM's, or 0.\n";

enum letter {
    JSON = FORMAT_JSON + 1,
    SVG,
    HTML,
    FROM,
    WHY,
    FIND,
    FIND_FILE,
    THREAD,
    DEBUGGER,
    POLICY,
    AUDIT,
    HEAP,
    HIT,
    KILL,
    EMULATOR,
    AT,
    PID,
    CORE,
    DIFF,
    BUDGET,
    WRITABLE_BUDGET,
    HARDWARE_BUDGET,
    HARDWARE_WRITABLE_BUDGET,
    HELP,
    VERSION,
    LETTER_COUNT
};

/* In the order of their letters. */
static const struct option known[] = {
    {"json", required_argument, NULL, JSON},
    {"svg", required_argument, NULL, SVG},
    {"html", required_argument, NULL, HTML},
    {"from", required_argument, NULL, FROM},
    {"why", required_argument, NULL, WHY},
    {"find", required_argument, NULL, FIND},
    {"find-file", required_argument, NULL, FIND_FILE},
    {"thread", required_argument, NULL, THREAD},
    {"debugger-memory", required_argument, NULL, DEBUGGER},
    {"policy", required_argument, NULL, POLICY},
    {"audit", no_argument, NULL, AUDIT},
    {"heap", required_argument, NULL, HEAP},
    {"hit", required_argument, NULL, HIT},
    {"kill", no_argument, NULL, KILL},
    {"emulator", required_argument, NULL, EMULATOR},
    {"at", required_argument, NULL, AT},
    {"pid", required_argument, NULL, PID},
    {"core", required_argument, NULL, CORE},
    {"diff", no_argument, NULL, DIFF},
    {"budget", required_argument, NULL, BUDGET},
    {"writable-budget", required_argument, NULL, WRITABLE_BUDGET},
    {"hardware-budget", required_argument, NULL, HARDWARE_BUDGET},
    {"hardware-writable-budget", required_argument, NULL, HARDWARE_WRITABLE_BUDGET},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {0}};

static const char *name_of(int letter)
{
    return known[letter - JSON].name;
}

static unsigned long count_in(int letter, unsigned long most)
{
    char *end;
    errno = 0;
    unsigned long count = strtoul(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || errno || count < 1 || count > most)
        refuse("--%s %s: it must be a number from 1 to %lu", name_of(letter), optarg, most);
    return count;
}

static struct budget budget_in(int letter)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},     {"%", 1},         {"B", 1},         {"k", 1e3},
                 {"kB", 1e3}, {"M", 1e6},       {"MB", 1e6},      {"G", 1e9},
                 {"GB", 1e9}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
    char *unit;
    double amount = strtod(optarg, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units) && isdigit((unsigned char)*optarg); i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return (struct budget){optarg, amount * units[i].bytes, *unit == '%'};
    refuse("--%s %s: it must be a size, such as 4096, 600kB or 2MiB", name_of(letter), optarg);
}

static _Noreturn void print_and_exit(const char *text)
{
    put_standard_output(text);
    exit(0);
}

static void take(struct options *options, int letter)
{
    switch (letter) {
    case JSON:
    case SVG:
    case HTML:
        options->files[letter - JSON] = optarg;
        break;
    case FROM:
        options->from = optarg;
        break;
    case WHY:
        list_add(&options->why, optarg);
        break;
    case FIND:
        list_add(&options->secrets, secret_of_text(optarg));
        break;
    case FIND_FILE:
        list_add(&options->inputs, optarg);
        list_add(&options->secrets, secret_of_file(optarg));
        break;
    case THREAD:
        options->thread = (int)count_in(letter, INT_MAX);
        break;
    case DEBUGGER:
        options->debugger_memory = (int)count_in(letter, INT_MAX);
        break;
    case POLICY:
        list_add(&options->inputs, optarg);
        list_add(&options->run_words, "--policy");
        list_add(&options->run_words, optarg);
        break;
    case AUDIT:
        list_add(&options->run_words, "--audit");
        break;
    case HEAP:
        options->has_usual_heap = strcmp(optarg, "none") == 0;
        if (options->has_usual_heap)
            break;
        list_add(&options->run_words, "--heap");
        list_add(&options->run_words, optarg);
        break;
    case HIT:
        options->hit = count_in(letter, LONG_MAX);
        break;
    case KILL:
        options->kills = true;
        break;
    case EMULATOR:
        refuse("--emulator: tags are read from the built-in machine; leave this option out");
    case AT:
        options->function = optarg;
        break;
    case PID:
        options->pid = (int)count_in(letter, INT_MAX);
        break;
    case CORE:
        list_add(&options->inputs, options->core = optarg);
        break;
    case DIFF:
        options->is_diff = true;
        break;
    case BUDGET:
        options->pointer_budgets.reachable = budget_in(letter);
        break;
    case WRITABLE_BUDGET:
        options->pointer_budgets.writable = budget_in(letter);
        break;
    case HARDWARE_BUDGET:
        options->hardware_budgets.reachable = budget_in(letter);
        break;
    case HARDWARE_WRITABLE_BUDGET:
        options->hardware_budgets.writable = budget_in(letter);
        break;
    case VERSION:
        print_and_exit("cheritree " CLOISON_VERSION "\n");
    default:
        print_and_exit(usage);
    }
}

static bool is_in_percent(const struct budgets *budgets)
{
    return budgets->reachable.is_percent || budgets->writable.is_percent;
}

static void check_combination(const struct options *options, const bool *given, size_t operands)
{
    if (given[AT] + given[PID] + given[CORE] + given[DIFF] != 1)
        refuse("give one of --at, --pid, --core and --diff" SEE_HELP);
    for (int letter = JSON; letter < AT; letter++) {
        if (given[letter] && letter >= POLICY && !given[AT])
            refuse("--%s goes only with --at", name_of(letter));
        if (given[letter] && given[DIFF])
            refuse("--%s does not go with --diff", name_of(letter));
    }
    if (given[THREAD] && given[AT])
        refuse("--thread goes only with --pid or --core");
    if (given[AT] && !operands)
        refuse("no program was named" SEE_HELP);
    if (given[DIFF] && operands != 2)
        refuse("--diff needs two files" SEE_HELP);
    if (!given[AT] && !given[DIFF] && operands)
        refuse("%s: a program goes only with --at", *options->operands);
    if (!given[DIFF] &&
        (is_in_percent(&options->pointer_budgets) || is_in_percent(&options->hardware_budgets)))
        refuse("a budget in percent goes only with --diff");
}

char *options_moment(const struct options *options)
{
    return options->hit == 1 ? policy_format("at %s", options->function)
                             : policy_format("at call %lu of %s", options->hit, options->function);
}

void options_read(struct options *options, int count, char **words)
{
    *options = (struct options){.hit = 1};
    bool given[LETTER_COUNT] = {0};
    LIST(char *) operands = {0};
    while (optind < count) {
        int before = optind, letter = getopt_long(count, words, "+:h", known, NULL);
        /* A program takes the words that follow it; the files of --diff do not. */
        if (letter == -1 && (optind > before || !given[DIFF]))
            break;
        if (letter == -1) {
            list_add(&operands, words[optind++]);
            continue;
        }
        letter = letter == 'h' ? HELP : letter;
        if (letter == '?')
            refuse("unknown option '%.*s'; `cheritree --help` lists them",
                   (int)strcspn(words[before], "="), words[before]);
        if (letter == ':' || (optarg && !*optarg))
            refuse("%s needs a value", words[before]);
        if (given[letter] && letter != POLICY && (letter < WHY || letter > FIND_FILE))
            refuse("--%s may be given only once", name_of(letter));
        given[letter] = true;
        take(options, letter);
    }
    for (; optind < count; optind++)
        list_add(&operands, words[optind]);
    list_add(&operands, NULL);
    options->operands = operands.items;
    check_combination(options, given, operands.count - 1);
    if (given[AT])
        list_add(&options->inputs, *options->operands);
}
