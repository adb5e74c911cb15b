#include "policy/files/reader.h"

#include "policy/files/reading.h"
#include "policy/query.h"
#include "policy/utf8.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ_CHUNK 65536

static struct policy_place start_of_file(const struct reading *reading)
{
    return (struct policy_place){reading->file, 1, 1};
}

struct policy_place reading_place(struct reading *reading, const char *at)
{
    struct policy_place *place = &reading->counted_place;
    if (!reading->counted_to || at < reading->counted_to) {
        reading->counted_to = reading->text;
        *place = start_of_file(reading);
    }
    for (; reading->counted_to < at; reading->counted_to++) {
        if (*reading->counted_to == '\n')
            *place = (struct policy_place){reading->file, place->line + 1, 1};
        else if (!policy_utf8_continues(*reading->counted_to))
            place->column++;
    }
    return *place;
}

/* A message quotes names from the policy, which must not break its line or drive a terminal. */
static char *on_one_line(char *message)
{
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    return message;
}

void reading_fail(struct reading *reading, struct policy_place place, char *cause)
{
    reading->error = policy_format("%s:%u:%u: failed to parse compartmentalization policy: %s",
                                   builder_string(&reading->builder, place.file), place.line,
                                   place.column, cause);
    free(cause);
    longjmp(reading->on_mistake, 1);
}

const char *reading_unseen_mistake(const char *name)
{
    static const char *const invisible[] = {"\u00a0", "\u00ad", "\u200b", "\u200e",       "\u200f",
                                            "\u202f", "\u2060", "\u3000", BYTE_ORDER_MARK};
    for (size_t i = 0; i < sizeof invisible / sizeof *invisible; i++)
        if (strstr(name, invisible[i]))
            return "it holds a no-break space or an invisible character";
    if (*name && (isspace((unsigned char)*name) || isspace((unsigned char)strchr(name, 0)[-1])))
        return "it starts or ends with white space";
    return NULL;
}

static char *describe_two_claims(const char *strings, const struct policy_compartment *compartments,
                                 const char *what, const struct policy_pattern *first,
                                 uint32_t second_owner)
{
    return policy_format("%s is assigned to compartment %s and %s (the first claim is at %s:%u:%u)",
                         what, strings + compartments[first->owner].name,
                         strings + compartments[second_owner].name, strings + first->place.file,
                         first->place.line, first->place.column);
}

char *reading_describe_repeat(const struct reading *reading, uint32_t earlier, uint32_t compartment)
{
    const struct policy_builder *builder = &reading->builder;
    const struct policy_pattern *first = builder_pattern(builder, earlier);
    return describe_two_claims(builder_string(builder, 0), builder_compartment(builder, 0),
                               builder_string(builder, first->glob), first, compartment);
}

char *policy_describe_rivalry(const struct policy_table *table, const struct policy_claim *claim,
                              const char *what)
{
    struct policy_place place = claim->rival->place;
    char *cause = describe_two_claims(policy_string(table, 0), policy_compartments(table), what,
                                      claim->pattern, claim->rival->owner);
    char *line = policy_format("%s:%u:%u: %s", policy_string(table, place.file), place.line,
                               place.column, cause);
    free(cause);
    return on_one_line(line);
}

/* Stops just past the limit, since the file may be a pipe or a device with no end. */
static void load_file(struct reading *reading, const char *path)
{
    FILE *file = fopen(path, "rbe");
    while (file && reading->bytes.count <= POLICY_MAX_BYTES && !feof(file) && !ferror(file)) {
        list_grow(&reading->bytes, READ_CHUNK);
        reading->bytes.count +=
            fread(reading->bytes.items + reading->bytes.count, 1, READ_CHUNK, file);
    }
    if (!file || ferror(file))
        reading->error = policy_format("%s: cannot read the policy: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (reading->error)
        longjmp(reading->on_mistake, 1);
}

static void check_encoding(struct reading *reading, const char *end)
{
    for (const char *at = reading->text; at < end; at += policy_utf8_length(at))
        if (!*at || !policy_utf8_length(at))
            reading_fail(reading, reading_place(reading, at),
                         policy_format("byte 0x%02x is not UTF-8 text; save the policy as UTF-8",
                                       (unsigned char)*at));
}

static void load_source(struct reading *reading, const struct policy_source *source)
{
    reading->file = builder_add_text(&reading->builder, source->name);
    reading->source_number++;
    reading->bytes.count = 0;
    reading->counted_to = NULL;
    if (!source->text)
        load_file(reading, source->name);
    size_t length = source->text ? source->length : reading->bytes.count;
    if (length > POLICY_MAX_BYTES)
        reading_fail(reading, start_of_file(reading),
                     policy_format("it is larger than %u MiB", POLICY_MAX_BYTES >> 20));
    if (builder_is_full(&reading->builder))
        reading_fail(reading, start_of_file(reading),
                     policy_format("the policies are too large together"));
    if (source->text)
        bytes_add(&reading->bytes, source->text, length);
    list_add(&reading->bytes, '\0');
    reading->text = reading->bytes.items;
    if (strncmp(reading->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        reading->text += strlen(BYTE_ORDER_MARK);
    check_encoding(reading, reading->bytes.items + length);
}

static void read_source(struct reading *reading, const struct policy_source *source)
{
    load_source(reading, source);
    const char *first_word = reading->text + strspn(reading->text, " \t\r\n");
    if (!*first_word)
        reading_fail(reading, start_of_file(reading), policy_format("the file is empty"));
    if (strncasecmp(first_word, "Version", strlen("Version")) == 0)
        read_text_policy(reading);
    else
        read_json_policy(reading);
}

static struct policy_table *read_sources(struct reading *reading,
                                         const struct policy_source *sources, size_t count)
{
    if (setjmp(reading->on_mistake))
        return NULL;
    for (size_t i = 0; i < count; i++)
        read_source(reading, &sources[i]);
    return builder_finish(&reading->builder);
}

struct policy_table *policy_read(const struct policy_source *sources, size_t count, char **error)
{
    struct reading reading = {0};
    policy_check_json_allocations();
    struct policy_table *table = read_sources(&reading, sources, count);
    *error = table ? NULL : on_one_line(reading.error);
    builder_free(&reading.builder);
    cJSON_Delete(reading.json);
    free(reading.text_files.items);
    free(reading.bytes.items);
    free(reading.places.items);
    free(reading.scratch.items);
    return table;
}

struct policy_table *policy_read_files(const char *const *paths, size_t count, char **error)
{
    struct policy_source *sources = policy_checked(calloc(count + 1, sizeof *sources));
    for (size_t i = 0; i < count; i++)
        sources[i].name = paths[i];
    struct policy_table *table = policy_read(sources, count, error);
    free(sources);
    return table;
}
