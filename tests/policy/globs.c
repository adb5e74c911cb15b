#include "policy/glob.h"
#include "tests/policy/driver.h"

#include <fnmatch.h>

#define GLOB_COUNT 400
#define NAME_COUNT 2000
#define LONGEST 64

static void compose(char *text, const char *const *pieces, size_t piece_count)
{
    *text = '\0';
    for (uint32_t length = random_below(7); length > 0; length--)
        text = stpcpy(text, pieces[random_below(piece_count)]);
}

/* The matcher agrees with fnmatch, and the index finds exactly what the matcher would. */
static void agree_with_fnmatch(void)
{
    static const char *const glob_pieces[] = {
        "a", "b", "/", "*", "*", "?", "[ab]", "[a-c]", "[!a]", "[^b]", "[]a]", "[a-]", "\\*", "{"};
    static const char *const name_pieces[] = {"a", "a", "b", "b", "c", "/", "*", "]", "-", "{"};
    static char globs[GLOB_COUNT][LONGEST];
    char *policy, name[LONGEST];
    size_t size, hits = 0;
    FILE *out = open_memstream(&policy, &size);
    fputs("{'acls': [{'subject': 'a', 'permissions': 'x', 'symbols': [", out);
    for (int i = 0; i < GLOB_COUNT; i++) {
        compose(globs[i], glob_pieces, COUNT(glob_pieces));
        fputs(i ? ",'" : "'", out);
        for (const char *at = globs[i]; *at; at++)
            fprintf(out, "\\u%04x", *at);
        fputs("'", out);
    }
    fputs("]}]}", out);
    fclose(out);
    const struct policy_table *table = table_of(policy);

    for (int round = 0; round < NAME_COUNT; round++) {
        compose(name, name_pieces, COUNT(name_pieces));
        int found[GLOB_COUNT] = {0};
        struct policy_search search = policy_search(table, POLICY_TARGET_SYMBOLS, 0, name);
        for (const struct policy_pattern *hit; (hit = policy_next_match(&search)); hits++)
            found[hit - policy_patterns(table) - 1]++;
        for (int i = 0; i < GLOB_COUNT; i++) {
            bool expected = fnmatch(globs[i], name, 0) == 0;
            CHECK(policy_glob_match(globs[i], name) == expected);
            CHECK(found[i] == expected);
        }
    }
    CHECK(hits > NAME_COUNT);
}

/* A matcher that retried every star would not finish this in the life of the machine. */
static void many_stars_are_cheap(void)
{
    char glob[202] = "", name[4001] = "";
    for (int i = 0; i < 200; i++)
        glob[i] = i % 2 ? 'a' : '*';
    memset(name, 'a', sizeof name - 1);
    CHECK(policy_glob_match(glob, name));
    glob[200] = 'b';
    CHECK(!policy_glob_match(glob, name));
}

int main(void)
{
    agree_with_fnmatch();
    many_stars_are_cheap();
    CHECK(!policy_glob_match("{a,b}", "a"));
    CHECK(policy_glob_match("[\x80-\xff]?", "\xc3\xa9"));
    CHECK(!policy_glob_match("[a", "[a") && !policy_glob_match("a\\", "a\\"));
}
