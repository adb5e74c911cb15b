/* What the programs that test the policy library share. */
#pragma once

#include "policy/builtin.h"
#include "policy/decide.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/overview.h"
#include "tests/support/harness.h"

/* Single quotes stand for double ones. The table is never freed. */
static inline const struct policy_table *table_of(const char *quoted)
{
    char *text = policy_format("%s", quoted), *error;
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    struct policy_table *table =
        policy_read(&(struct policy_source){"test", text, strlen(text)}, 1, &error);
    free(text);
    if (!table)
        fprintf(stderr, "%s\n", error);
    CHECK(table && !policy_validate(table, table->size));
    return table;
}

static inline bool same(const char *a, const char *b)
{
    return a && strcmp(a, b) == 0;
}

static inline uint32_t random_below(uint32_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (state >> 33) % limit;
}

#define WHOLE(name) ((struct policy_name){name, NULL})
#define PART(object, name) ((struct policy_name){object ":" name, name})
#define REST(object) ((struct policy_name){object, ""})
#define SONAME(name) (&(struct policy_object){.soname = (name)})
#define TARGET(symbol, owner, ...)                                                                 \
    (&(struct policy_target){                                                                      \
        .names = (const char *[]){symbol}, .name_count = 1, .compartment = (owner), __VA_ARGS__})
#define VARIABLE(symbol, owner) TARGET(symbol, owner, .is_function = false)
#define FUNCTION(symbol, owner) TARGET(symbol, owner, .is_function = true)
#define FROM_LIBC(symbol)                                                                          \
    TARGET(symbol, WHOLE(POLICY_LIBC), .object = SONAME("libc.so.6"), .is_function = true)
