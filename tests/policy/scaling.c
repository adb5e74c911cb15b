/* The library is built to call __sanitizer_cov_trace_pc in each basic block: a count of work. */
#include "tests/policy/driver.h"

#define RULES_PER_COMPARTMENT 10
#define QUERIES 500

static size_t blocks;

void __sanitizer_cov_trace_pc(void)
{
    blocks++;
}

/* All on one line, which is the hard case for counting columns. */
static char *make_policy(int count)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("{'compartments': {", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s'c%d': {'libraries': ['lib%d.so*']}", i ? "," : "", i, i);
    fputs("}, 'acls': [", out);
    /* Half the rules share one subject, and all of them share one symbol. */
    for (int i = 0; i < count * RULES_PER_COMPARTMENT; i++)
        fprintf(out, "%s{'subject': 'c%d', 'permissions': 'x', 'symbols': ['free', 'f%d_*']}",
                i ? "," : "", i % 2 ? 0 : i / RULES_PER_COMPARTMENT, i);
    fputs("]}", out);
    fclose(out);
    return text;
}

static void ask_about(const struct policy_table *table, int compartment)
{
    char library[32], symbol[32];
    snprintf(library, sizeof library, "lib%d.so.1", compartment);
    snprintf(symbol, sizeof symbol, "f%d_x", compartment * RULES_PER_COMPARTMENT);
    struct policy_set set = {policy_builtin(), table, NULL};
    const char *name = policy_assign(&set, SONAME(library)).name;
    CHECK(policy_decide(&set, WHOLE(name), FROM_LIBC(symbol), false).verdict == POLICY_ALLOWED);
    CHECK(policy_decide(&set, WHOLE(name), FROM_LIBC("free"), false).verdict == POLICY_ALLOWED);
    CHECK(policy_decide(&set, WHOLE("c0"), FROM_LIBC(symbol), false).verdict == POLICY_DENIED);
}

struct work {
    double loading, writing, asking;
};

static struct work measure(int count)
{
    struct work work;
    char *text = make_policy(count);
    blocks = 0;
    const struct policy_table *table = table_of(text);
    work.loading = blocks;
    blocks = 0;
    free(policy_to_json(table));
    work.writing = blocks;
    blocks = 0;
    for (int i = 0; i < QUERIES; i++)
        ask_about(table, 1 + random_below(count - 1));
    work.asking = blocks;
    free(text);
    return work;
}

int main(void)
{
    struct work small = measure(1000), large = measure(10000);
    printf("ten times the policy: loading x%.1f, writing x%.1f, asking x%.1f\n",
           large.loading / small.loading, large.writing / small.writing,
           large.asking / small.asking);
    CHECK(large.loading > 5 * small.loading && large.loading < 12 * small.loading);
    CHECK(large.writing < 12 * small.writing);
    CHECK(large.asking < 2 * small.asking);
}
