/* Built with AddressSanitizer, which stops at any read outside a table. */
#include "policy/overview.h"
#include "tests/policy/driver.h"

static size_t read_place(const struct policy_table *table, struct policy_place place)
{
    return strlen(policy_string(table, place.file));
}

static size_t read_all_of(const struct policy_table *table)
{
    size_t sum = 0;
    for (uint32_t i = 0; i < table->patterns.count; i++)
        sum += read_place(table, policy_patterns(table)[i].place);
    for (uint32_t i = 0; i < table->rules.count; i++)
        sum += read_place(table, policy_rules(table)[i].place);
    struct policy_place place;
    if (policy_first_protection(table, &place))
        sum += read_place(table, place);
    struct policy_set set = {policy_builtin(), table, table};
    sum += strlen(policy_assign(&set, SONAME("libdav1d.so.6")).name);
    sum += policy_decide(&set, WHOLE("decoder"), FROM_LIBC("malloc"), false).verdict;
    sum += policy_decide(&set, WHOLE("player"), FUNCTION("unlock", WHOLE("vault")), true).verdict;
    free(policy_to_json(table));
    return sum;
}

static bool survives(const struct policy_table *table, size_t size, size_t word, uint32_t value)
{
    uint32_t *copy = policy_checked(malloc(table->size));
    memcpy(copy, table, table->size);
    copy[word] = value;
    copy = policy_checked(realloc(copy, size));
    bool accepted = !policy_validate(copy, size);
    if (accepted) {
        volatile size_t used = read_all_of((const struct policy_table *)copy);
        (void)used;
    }
    free(copy);
    return accepted;
}

int main(int argc, char **argv)
{
    char *error;
    struct policy_table *table = policy_read_files((const char **)argv + 1, argc - 1, &error);
    CHECK(table && survives(table, table->size, 0, POLICY_MAGIC));
    CHECK(!survives(table, table->size, 0, 0));
    CHECK(!survives(table, table->size, 1, POLICY_TABLE_VERSION + 1));
    for (size_t size = 1; size < table->size; size++)
        CHECK(!survives(table, size, 0, POLICY_MAGIC));
    for (size_t word = 0; word < table->size / sizeof(uint32_t); word++) {
        const uint32_t values[] = {0,           1,          random_below(40), table->patterns.count,
                                   table->size, 0x7f7f7f7f, POLICY_NONE};
        for (long i = 0; i < COUNT(values); i++)
            survives(table, table->size, word, values[i]);
    }
    free(table);
}
