/* Stock lld links, and the converter then makes the relocations those of capabilities. */
#include "tools/cloison-cc/link.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "policy/files/reader.h"
#include "policy/overview.h"
#include "policy/query.h"
#include "tools/cloison-cc/programs.h"
#include "tools/cloison-cc/script.h"

static const char *output_of(const struct command *command)
{
    return command->output ?: "a.out";
}

static word_list lld_to(const char *output)
{
    word_list words = {0};
    add_words(&words, getenv("CLOISON_LLD") ?: "ld.lld", "-o", output);
    return words;
}

static word_list lld_words(const struct command *command, const char *script, const char *output)
{
    word_list words = lld_to(output);
    add_words(&words, command->is_shared ? "-shared" : "-pie", "-T", script, "-z",
              "max-page-size=4096", "--hash-style=gnu", "--discard-locals",
              command->takes_only_archives ? "-Bstatic" : "-Bdynamic");
    if (!command->is_shared && !command->omits_start)
        add_words(&words, installed(policy_format("lib/cloison/%s/start.o", command->target)));
    words_append(&words, &command->linker_words);
    if (!command->omits_libraries)
        add_words(&words, "--no-as-needed", "-Bdynamic",
                  installed(policy_format("lib/cloison/%s/libc.musl.so.1", command->target)));
    return words;
}

static part_list undivided(void)
{
    part_list parts = {0};
    list_add(&parts, (struct part){.name = ""});
    list_add(&parts.items->files, "*");
    return parts;
}

static const char *place_of(const struct policy_table *policy, struct policy_place place)
{
    return policy_format("%s:%u:%u", policy_string(policy, place.file), place.line, place.column);
}

/* The loader enforces the rules about references. What else a policy may ask for is refused. */
static const struct policy_table *read_policy(const struct command *command)
{
    char *error;
    const struct policy_table *policy =
        policy_read_files(command->policies.items, command->policies.count, &error);
    if (!policy)
        fail("%s", error);
    struct policy_place place;
    const char *key = policy_first_protection(policy, &place);
    if (key)
        fail("%s: \"%s\" cannot be enforced on a CHERI target", place_of(policy, place), key);
    for (uint32_t i = 0; i < policy->rules.count; i++)
        if (policy_rules(policy)[i].kind > POLICY_EXPORT)
            fail("%s: a link for a CHERI target keeps only rules about functions and variables; "
                 "give this rule to `cloison run --policy`",
                 place_of(policy, policy_rules(policy)[i].place));
    for (uint32_t i = 0; i < policy->compartments.count; i++)
        if (policy_has(&policy_compartments(policy)[i], POLICY_NATIVE_STACK))
            fail("%s: the CHERI targets have no native stack",
                 place_of(policy, policy_compartments(policy)[i].place));
    for (uint32_t i = 0; i < policy->patterns.count; i++)
        if (policy_patterns(policy)[i].list == POLICY_SYMBOLS)
            fail("%s: a link for a CHERI target places \"files\", and not \"symbols\"",
                 place_of(policy, policy_patterns(policy)[i].place));
    return policy;
}

/* The first spelling that any pattern matches decides. Returns an index among the parts. */
static size_t part_for(const struct policy_table *policy, const char *archive, const char *path)
{
    const char *spellings[] = {archive ? policy_format("%s:%s", archive, path) : NULL,
                               archive ? policy_format("%s:%s", text_file_name(archive), path)
                                       : NULL,
                               path, text_file_name(path)};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        struct policy_claim claim = spellings[i]
                                        ? policy_claim_name(policy, POLICY_FILES, spellings[i])
                                        : (struct policy_claim){0};
        if (claim.rival)
            fail("%s", policy_describe_rivalry(policy, &claim,
                                               policy_format("input file %s", spellings[i])));
        if (claim.pattern)
            return claim.pattern->owner + 1;
    }
    const struct policy_compartment *rest = policy_catch_all(policy);
    return rest ? (size_t)(rest - policy_compartments(policy)) + 1 : 0;
}

/* `line` is as lld traces a file: PATH, or ARCHIVE(MEMBER). */
static void place_file(const struct policy_table *policy, part_list *parts, char *line)
{
    char *path = line, *archive = NULL, *open = strrchr(line, '(');
    if (fnmatch("*.so", line, 0) == 0 || fnmatch("*.so.[0-9]*", line, 0) == 0)
        return;
    if (strchr(line, '"'))
        fail("cannot place %s: a linker script cannot name what has a \" in its name", line);
    if (open && line[strlen(line) - 1] == ')') {
        line[strlen(line) - 1] = '\0';
        *open = '\0';
        archive = line, path = open + 1;
    }
    list_add(&parts->items[part_for(policy, archive, path)].files,
             policy_format("\"%s%s%s\"", archive ?: "", archive ? ":" : "", path));
}

/* The test programs of configure and CMake match no policy. */
static bool is_probe(const struct command *command)
{
    bool is_named_so = text_after(text_file_name(output_of(command)), "cmTC_");
    list_each (input, &command->inputs)
        is_named_so |= text_after(text_file_name(*input), "conftest.") ||
                       fnmatch("CMake*CompilerId.*", text_file_name(*input), 0) == 0;
    return is_named_so;
}

static bool must_match(const struct policy_table *policy, uint32_t compartment)
{
    for (uint32_t i = 0; i < policy->patterns.count; i++)
        if (policy_patterns(policy)[i].list == POLICY_FILES &&
            policy_patterns(policy)[i].owner == compartment)
            return !policy_has(&policy_compartments(policy)[compartment], POLICY_OPTIONAL);
    return false;
}

/* A first link tells which files take part. */
static part_list divided(const struct command *command, const struct policy_table *policy)
{
    const char *trace = scratch_file("trace");
    part_list parts = undivided(), kept = {0};
    word_list words = lld_words(command, script_write(&parts, NULL), "/dev/null");
    add_words(&words, "--trace");
    run(command, words, trace);

    parts.items->files.count = 0;
    for (uint32_t i = 0; i < policy->compartments.count; i++)
        list_add(&parts,
                 (struct part){.name = policy_string(policy, policy_compartments(policy)[i].name)});
    FILE *files = fopen(trace, "re");
    if (!files)
        fail("%s: %s", trace, strerror(errno));
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, files) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        place_file(policy, &parts, line);
    }
    free(line);
    fclose(files);
    for (uint32_t i = 0; i < parts.count; i++) {
        if (i == 0 || parts.items[i].files.count)
            list_add(&kept, parts.items[i]);
        else if (must_match(policy, i - 1) && !command->allows_empty_compartments &&
                 !is_probe(command))
            fail("%s: compartment %s is empty: no input file matches it",
                 place_of(policy, policy_compartments(policy)[i - 1].place), parts.items[i].name);
    }
    free(parts.items);
    return kept;
}

void link_partly(const struct command *command)
{
    word_list words = lld_to(output_of(command));
    add_words(&words, "-r");
    words_append(&words, &command->linker_words);
    run(command, words, NULL);
}

void link_output(const struct command *command)
{
    const struct policy_table *policy = command->policies.count ? read_policy(command) : NULL;
    part_list parts = policy ? divided(command, policy) : undivided();
    const char *rules =
        policy && policy->rules.count && !is_probe(command) ? policy_to_json(policy) : NULL;
    const char *linked = scratch_file(text_file_name(output_of(command)));
    run(command, lld_words(command, script_write(&parts, rules), linked), NULL);
    word_list words = {0};
    add_words(&words, installed("libexec/cloison/cloison-convert"), linked);
    run(command, words, NULL);
    if (strcmp(output_of(command), "/dev/null") == 0)
        return;
    words = (word_list){0};
    add_words(&words, "mv", "-fT", "--", linked, output_of(command));
    run(command, words, NULL);
}
