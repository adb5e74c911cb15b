/* Both policy formats. What is read can be asked about, and written and read again unchanged. */
#include "policy/builtin.h"
#include "policy/decide.h"
#include "policy/files/reader.h"
#include "policy/overview.h"
#include "tests/fuzz/targets/fuzz.h"

static struct policy_table *read_text(const void *text, size_t length)
{
    char *error;
    struct policy_table *table =
        policy_read(&(struct policy_source){"input", text, length}, 1, &error);
    if (table)
        REQUIRE(!policy_validate(table, table->size));
    else
        REQUIRE(strncmp(error, "input:", strlen("input:")) == 0 && !strchr(error, '\n'));
    free(error);
    return table;
}

/* The policy's own patterns serve as names, since they are likely to match. */
static uint64_t digest_of_verdicts(const struct policy_table *table,
                                   const struct policy_table *names)
{
    const uint32_t most_names = 12;
    uint32_t count = names->patterns.count < most_names ? names->patterns.count : most_names;
    struct policy_set set = {policy_builtin(), table, NULL};
    uint64_t digest = 0;
    for (uint32_t i = 0; i < count * count; i++) {
        const char *one = policy_string(names, policy_patterns(names)[i / count].glob);
        const char *other = policy_string(names, policy_patterns(names)[i % count].glob);
        struct policy_object object = {.path = other, .needed = &one, .needed_count = 1};
        struct policy_target target = {.names = &other,
                                       .name_count = 1,
                                       .compartment = {other, NULL},
                                       .object = &object,
                                       .is_function = i % 2};
        struct policy_name subject = {one, NULL};
        use_text(policy_assign(&set, &object).name);
        digest = digest * 31 + policy_decide(&set, subject, &target, false).verdict;
        digest = digest * 31 + !policy_syscall_denial(table, subject, other, false);
    }
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct policy_table *table = read_text(data, size);
    if (!table)
        return 0;
    char *json = policy_to_json(table);
    struct policy_table *again = read_text(json, strlen(json));
    REQUIRE(again);
    char *json_again = policy_to_json(again);
    REQUIRE(strcmp(json, json_again) == 0);
    REQUIRE(digest_of_verdicts(table, table) == digest_of_verdicts(again, table));
    free(json_again);
    free(again);
    free(json);
    free(table);
    return 0;
}
