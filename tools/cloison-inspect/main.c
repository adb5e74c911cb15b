/* `cloison check` and `cloison graph`; prepare.c has the third command. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/files/visible.h"
#include "tools/cloison-inspect/model.h"
#include "tools/cloison-inspect/prepare.h"

#define EXIT_FOUND_FAULT 1

static const char check_help[] =
    "usage: cloison check [--policy FILE]... [--with PATH]... [--json] [--strict] [PROGRAM]\n"
    "       cloison check --classes\n"
    "\n"
    "Checks policies, and what they would do to PROGRAM, without running any of its code.\n"
    "Shows the compartments, the patterns that match nothing and the imports that are denied.\n"
    "PROGRAM may also be a shared library or a #! script.\n"
    "\n"
    "  --policy FILE  read a policy; several are merged\n"
    "  --with PATH    another output of the same build, or a folder of them: a pattern that\n"
    "                 matched there is not reported\n"
    "  --json         write the report as JSON\n"
    "  --strict       count warnings, and the functions that a learned policy denies, as faults\n"
    "  --classes      list the functions and system calls of each @CLASS\n"
    "\n"
    "Exits with 0 if all is well, 1 for an error in a policy or a denied import, and 125 to 127\n"
    "if PROGRAM cannot be checked.\n";

static const char graph_help[] =
    "usage: cloison graph [--policy FILE]... [--format dot|json] PROGRAM\n"
    "\n"
    "Shows which of PROGRAM's compartments imports what from which, without running any of its\n"
    "code. Imports that the policies deny are marked.\n"
    "\n"
    "  --policy FILE  read a policy; several are merged\n"
    "  --format dot   write for Graphviz (the default)\n"
    "  --format json  write JSON\n";

struct request {
    const char *subcommand;
    bool is_graph, json, strict;
    LIST(const char *) policies, other_outputs;
    const char *program;
};

static _Noreturn void refuse_usage(const struct request *request, const char *cause)
{
    refuse("%s; see 'cloison %s --help'", cause, request->subcommand);
}

static int finish(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("cannot write the report: %s", strerror(errno));
    return status;
}

static void take_option(struct request *request, int option, const char *word)
{
    switch (option) {
    case 'p':
        list_add(&request->policies, optarg);
        break;
    case 'w':
        list_add(&request->other_outputs, optarg);
        break;
    case 'j':
        request->json = true;
        break;
    case 's':
        request->strict = true;
        break;
    case 'f':
        request->json = strcmp(optarg, "json") == 0;
        if (!request->json && strcmp(optarg, "dot") != 0)
            refuse_usage(request, policy_format("the format is dot or json, not '%s'", optarg));
        break;
    case 'c':
        write_classes();
        exit(finish(EXIT_SUCCESS));
    case 'h':
        fputs(request->is_graph ? graph_help : check_help, stdout);
        exit(finish(EXIT_SUCCESS));
    case ':':
        refuse_usage(request, policy_format("%s needs a value", word));
    default:
        refuse_usage(request, policy_format("unknown option %s", word));
    }
}

/* `words` starts with the subcommand. */
static struct request parse_request(int count, char **words)
{
    static const struct option check_options[] = {{"policy", required_argument, NULL, 'p'},
                                                  {"json", no_argument, NULL, 'j'},
                                                  {"strict", no_argument, NULL, 's'},
                                                  {"classes", no_argument, NULL, 'c'},
                                                  {"with", required_argument, NULL, 'w'},
                                                  {"help", no_argument, NULL, 'h'},
                                                  {0}};
    static const struct option graph_options[] = {{"policy", required_argument, NULL, 'p'},
                                                  {"format", required_argument, NULL, 'f'},
                                                  {"help", no_argument, NULL, 'h'},
                                                  {0}};
    struct request request = {.subcommand = count > 0 ? words[0] : ""};
    request.is_graph = strcmp(request.subcommand, "graph") == 0;
    if (!request.is_graph && strcmp(request.subcommand, "check") != 0)
        refuse("this program serves 'cloison check', 'graph' and 'prepare'");

    const struct option *options = request.is_graph ? graph_options : check_options;
    LIST(const char *) operands = {0};
    for (int option, at = optind; (option = getopt_long(count, words, "-:h", options, NULL)) != -1;
         at = optind) {
        if (option == 1)
            list_add(&operands, optarg);
        else
            take_option(&request, option, words[at]);
    }
    while (optind < count)
        list_add(&operands, words[optind++]);
    if (operands.count > 1)
        refuse_usage(&request, policy_format("give one program, without its arguments: '%s' is "
                                             "one word too many",
                                             operands.items[1]));
    request.program = operands.count ? operands.items[0] : NULL;
    if (!request.program && (request.is_graph || !request.policies.count))
        refuse_usage(&request, request.is_graph ? "give a program" : "give a policy or a program");
    if (!request.program && request.other_outputs.count)
        refuse_usage(&request, "--with needs a program");
    return request;
}

static void build_model(struct model *model, const struct request *request)
{
    char *error;
    model->policy = policy_read_files(request->policies.items, request->policies.count, &error);
    if (!model->policy) {
        list_add(&model->errors, {.kind = "invalid", .message = error});
        return;
    }
    if (request->program)
        load_objects(model, request->program);
    list_each (path, &request->other_outputs)
        load_other_outputs(model, *path);
    form_compartments(model);
    resolve_imports(model);
    if (!request->is_graph)
        review_policies(model);
}

static void tell(const char *label, const char *message)
{
    fprintf(stderr, "cloison: %s%s\n", label, visible(message));
}

static void tell_denial(const struct model *model, const struct import *import)
{
    const struct policy_decision *decision = &import->decision;
    tell("", policy_format("policy forbids %s %s from %s (defined by %s; restricted by %s)",
                           import->is_function ? "executing" : "accessing", symbol_label(import),
                           import->from->compartment->name, import->to->compartment->name,
                           describe_place(model, decision->table, decision->rule->place)));
}

/* A learned policy denies each function that its runs had no use for. That is its purpose. */
static bool is_withheld(const struct model *model, const struct import *import)
{
    const struct policy_table *table = model->policy;
    const struct policy_rule *denial = import->decision.rule;
    if (!import->is_function || import->decision.table != table || denial->kind != POLICY_ACL)
        return false;
    for (const struct policy_rule *rule = denial; rule < policy_rules(table) + table->rules.count;
         rule++)
        if ((rule->flags & POLICY_LEARNED) && rule->subject == denial->subject)
            return true;
    return false;
}

static int check(struct model *model, const struct request *request)
{
    size_t withheld = 0;
    list_each (warning, &model->warnings)
        tell("warning: ", warning->message);
    list_each (import, &model->imports) {
        if (import->decision.verdict != POLICY_DENIED)
            continue;
        if (!request->strict && is_withheld(model, import))
            withheld++;
        else
            tell_denial(model, import);
    }
    if (withheld)
        tell("", policy_format("the learned policy denies %zu imported function%s that its runs "
                               "did not call; --strict lists them",
                               withheld, withheld == 1 ? "" : "s"));
    (request->json ? write_check_json : write_check_text)(model);
    bool faulty = model->errors.count || count_denied(model) > withheld ||
                  (request->strict && model->warnings.count);
    return faulty ? EXIT_FOUND_FAULT : EXIT_SUCCESS;
}

static int graph(const struct model *model, const struct request *request)
{
    if (model->errors.count)
        return EXIT_CLOISON_FAILED;
    list_each (warning, &model->warnings)
        tell("warning: ", warning->message);
    (request->json ? write_graph_json : write_graph_dot)(model);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "prepare") == 0)
        return prepare(argc - 1, argv + 1);
    static struct model model;
    struct request request = parse_request(argc - 1, argv + 1);
    build_model(&model, &request);
    list_each (error, &model.errors)
        tell("", error->message);
    return finish(request.is_graph ? graph(&model, &request) : check(&model, &request));
}
