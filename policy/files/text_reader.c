/* CheriBSD's `Version 1` format: stanzas of a heading and tab-indented names, with no globs. */
#include "policy/files/reading.h"

#include <string.h>

struct parser {
    struct reading *reading;
    struct policy_builder *builder;
    char *line; /* Cut off in place at its end. NULL past the last. */
    char *rest;
    uint32_t line_number;
};

static struct policy_place place_of(const struct parser *parser, const char *at)
{
    uint32_t column = parser->line ? at - parser->line + 1 : 1;
    return (struct policy_place){parser->reading->file, parser->line_number, column};
}

static struct policy_place line_place(const struct parser *parser)
{
    return place_of(parser, parser->line);
}

static _Noreturn void fail(const struct parser *parser, const char *cause)
{
    reading_fail(parser->reading, line_place(parser), policy_format("%s", cause));
}

/* Moves to the next line that is not blank, without its trailing space or carriage return. */
static void advance(struct parser *parser)
{
    while ((parser->line = strsep(&parser->rest, "\n"))) {
        parser->line_number++;
        char *end = parser->line + strlen(parser->line);
        while (end > parser->line && strchr(" \t\r", end[-1]))
            *--end = '\0';
        /* An editor shows each as a line break, but it would become part of a name. */
        if (strpbrk(parser->line, "\r\f\v"))
            fail(parser, "a line must be ended by LF or CRLF, and hold no other break");
        const char *mistake = reading_unseen_mistake(parser->line + strspn(parser->line, " \t"));
        if (mistake)
            reading_fail(parser->reading, line_place(parser),
                         policy_format("invalid line: %s", mistake));
        if (*parser->line)
            return;
    }
}

static bool line_is(const struct parser *parser, const char *text)
{
    return parser->line && strcmp(parser->line, text) == 0;
}

/* What follows `keyword` and a space on this line, or NULL. */
static const char *argument_of(const struct parser *parser, const char *keyword)
{
    size_t length = strlen(keyword);
    if (!parser->line || strncmp(parser->line, keyword, length) != 0)
        return NULL;
    size_t space = strspn(parser->line + length, " \t");
    return space ? parser->line + length + space : NULL;
}

/* The list item on this line, or NULL. */
static const char *item_of(const struct parser *parser)
{
    if (parser->line && parser->line[0] == ' ')
        fail(parser, "a list item is indented with a tab, not with spaces");
    return parser->line && parser->line[0] == '\t' ? argument_of(parser, "") : NULL;
}

/* A glob that matches `name` alone. It lasts until the next call. */
static const char *as_glob(const struct parser *parser, const char *name)
{
    byte_list *glob = &parser->reading->scratch;
    for (glob->count = 0; *name; name++) {
        if (strchr("*?[\\", *name))
            list_add(glob, '\\');
        list_add(glob, *name);
    }
    list_add(glob, '\0');
    return glob->items;
}

static bool is_c_runtime(const char *name)
{
    return strcmp(name, "[TCB]") == 0 || strcmp(name, "[RTLD]") == 0 ||
           strcmp(name, POLICY_LIBC) == 0;
}

/* A glob for a compartment that is built in or was declared earlier. */
static const char *compartment_glob(const struct parser *parser, const char *name,
                                    struct policy_place place)
{
    if (is_c_runtime(name))
        return POLICY_LIBC;
    if (builder_find_compartment(parser->builder, name) != POLICY_NONE)
        return as_glob(parser, name);
    if (strcmp(name, "[libunwind]") == 0)
        return "libgcc_s.so.1";
    reading_fail(parser->reading, place,
                 policy_format(
                     "unknown compartment %.200s: a \"compartment\" stanza must come first", name));
}

static bool is_from_text_policy(const struct parser *parser, uint32_t pattern)
{
    policy_text file = builder_pattern(parser->builder, pattern)->place.file;
    for (size_t i = 0; i < parser->reading->text_files.count; i++)
        if (parser->reading->text_files.items[i] == file)
            return true;
    return false;
}

static void read_compartment(struct parser *parser, const char *name)
{
    uint32_t index = builder_declare(parser->builder, is_c_runtime(name) ? POLICY_LIBC : name,
                                     place_of(parser, name));
    advance(parser);
    for (const char *item; (item = item_of(parser)); advance(parser)) {
        struct policy_place place = place_of(parser, item);
        uint32_t earlier =
            builder_claim(parser->builder, index, POLICY_LIBRARIES, as_glob(parser, item), place);
        /* Within this format, the earliest listing of a library wins. */
        if (earlier != POLICY_NONE && !is_from_text_policy(parser, earlier))
            reading_fail(parser->reading, place,
                         reading_describe_repeat(parser->reading, earlier, index));
    }
}

struct heading {
    const char *name;
    struct policy_place place;
};

static uint32_t start_rule(const struct parser *parser, enum policy_rule_kind kind,
                           struct heading subject, unsigned permissions)
{
    bool everyone = kind != POLICY_EXPORT && strcmp(subject.name, "*") == 0;
    const char *glob = everyone ? "*" : compartment_glob(parser, subject.name, subject.place);
    uint32_t rule = builder_add_rule(parser->builder, kind, subject.place);
    builder_rule(parser->builder, rule)->permissions = permissions;
    builder_extend_rule(parser->builder, rule, POLICY_SUBJECTS, glob, subject.place);
    return rule;
}

static void read_symbols(struct parser *parser, uint32_t rule)
{
    for (const char *item; (item = item_of(parser)); advance(parser))
        builder_extend_rule(parser->builder, rule, POLICY_TARGET_SYMBOLS, as_glob(parser, item),
                            place_of(parser, item));
}

/* An import list speaks only of functions, so all data stays open. */
static void read_imports(struct parser *parser, struct heading caller)
{
    uint32_t data = start_rule(parser, POLICY_ACL, caller, POLICY_READ | POLICY_WRITE);
    builder_extend_rule(parser->builder, data, POLICY_TARGET_SYMBOLS, "*", caller.place);
    if (item_of(parser))
        read_symbols(parser, start_rule(parser, POLICY_ACL, caller, POLICY_EXECUTE));
}

static void read_caller(struct parser *parser, const char *name)
{
    struct heading caller = {name, place_of(parser, name)};
    advance(parser);
    if (!line_is(parser, "trust") && !line_is(parser, "import"))
        fail(parser, "expected \"trust\" or \"import\" after \"caller\"");
    while (line_is(parser, "trust") || line_is(parser, "import")) {
        bool trusts = line_is(parser, "trust");
        advance(parser);
        if (trusts)
            read_symbols(parser, start_rule(parser, POLICY_TRUSTED, caller, 0));
        else
            read_imports(parser, caller);
    }
}

static void read_callee(struct parser *parser, const char *name)
{
    uint32_t rule =
        start_rule(parser, POLICY_EXPORT, (struct heading){name, place_of(parser, name)}, 0);
    advance(parser);
    for (const char *caller; (caller = argument_of(parser, "export to")); advance(parser)) {
        struct policy_place place = place_of(parser, caller);
        builder_extend_rule(parser->builder, rule, POLICY_CALLERS,
                            compartment_glob(parser, caller, place), place);
    }
    read_symbols(parser, rule);
}

static void read_stanza(struct parser *parser)
{
    const char *name;
    if ((name = argument_of(parser, "compartment")))
        read_compartment(parser, name);
    else if ((name = argument_of(parser, "caller")))
        read_caller(parser, name);
    else if ((name = argument_of(parser, "callee")))
        read_callee(parser, name);
    else
        fail(parser, "expected \"compartment NAME\", \"caller NAME\" or \"callee NAME\"");
}

void read_text_policy(struct reading *reading)
{
    list_add(&reading->text_files, reading->file);
    struct parser parser = {reading, &reading->builder, .rest = reading->text};
    advance(&parser);
    const char *version = argument_of(&parser, "Version");
    if (!version || strcmp(version, "1") != 0)
        fail(&parser, "the first line must be \"Version 1\", ended by LF or CRLF");
    advance(&parser);
    while (parser.line)
        read_stanza(&parser);
}
