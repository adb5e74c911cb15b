#include "tests/policy/driver.h"

static bool allows(const struct policy_table *table, struct policy_name subject,
                   const struct policy_target *target)
{
    return !policy_acl_denial(table, subject, target);
}

static void grants_add_up(void)
{
    const struct policy_table *table =
        table_of("{'acls': [{'subject': 'a', 'permissions': 'x', 'symbols': ['run_*']},\n"
                 "{'subject': {'name': 'a*'}, 'permissions': 'r', 'compartments': ['b']},\n"
                 "{'subject': 'a', 'permissions': 'w', 'object': {'type': 'symbol', 'name': 'v'}},"
                 "{'subject': 'none', 'permissions': '', 'symbols': ['*']}]}");
    CHECK(allows(table, WHOLE("a"), FUNCTION("run_it", WHOLE("c"))));
    CHECK(!allows(table, WHOLE("ab"), FUNCTION("run_it", WHOLE("c"))));
    CHECK(!allows(table, WHOLE("a"), FUNCTION("other", WHOLE("b"))));
    CHECK(allows(table, WHOLE("a"), VARIABLE("other", WHOLE("b"))));
    CHECK(allows(table, WHOLE("a"), VARIABLE("run_count", WHOLE("c"))));
    CHECK(!allows(table, WHOLE("a"), VARIABLE("other", WHOLE("c"))));
    CHECK(policy_granted(table, WHOLE("a"), VARIABLE("v", WHOLE("b"))) ==
          (POLICY_READ | POLICY_WRITE));
    CHECK(!allows(table, WHOLE("none"), VARIABLE("v", WHOLE("b"))));
    CHECK(policy_limit(table, POLICY_ACL, WHOLE("ab"))->place.line == 2);

    CHECK(!policy_limit(table, POLICY_ACL, WHOLE("z")));
    CHECK(allows(table, WHOLE("z"), FUNCTION("run_it", WHOLE("c"))));
    CHECK(!policy_grants_explicitly(table, WHOLE("z"), FUNCTION("run_it", WHOLE("c"))));
    CHECK(policy_grants_explicitly(table, WHOLE("a"), FUNCTION("run_it", WHOLE("c"))));
    CHECK(allows(NULL, WHOLE("a"), FUNCTION("other", WHOLE("b"))));

    struct policy_target aliased = {(const char *[]){"x", "run_y", "z"}, 3, .is_function = true};
    CHECK(allows(table, WHOLE("a"), &aliased));
}

static void compartments_have_two_names(void)
{
    const struct policy_table *table =
        table_of("{'acls': [{'subject': 'codec', 'permissions': 'x', 'compartments': ['']},"
                 "{'subject': '', 'permissions': 'x', 'compartments': ['lib.so:codec']},"
                 "{'subject': 'app', 'permissions': 'x', 'compartments': ['[libc]', '[xy]']}]}");
    CHECK(allows(table, PART("lib.so", "codec"), FUNCTION("f", REST("lib.so"))));
    CHECK(!allows(table, PART("lib.so", "codec"), FUNCTION("f", WHOLE("libz.so"))));
    CHECK(allows(table, REST("lib.so"), FUNCTION("f", PART("lib.so", "codec"))));
    CHECK(!allows(table, REST("lib.so"), FUNCTION("f", PART("other.so", "codec"))));
    CHECK(!policy_limit(table, POLICY_ACL, WHOLE("libz.so")));

    CHECK(allows(table, WHOLE("app"), FROM_LIBC("open")));
    CHECK(!allows(table, WHOLE("app"), FUNCTION("f", WHOLE("b"))));
    CHECK(allows(table, WHOLE("app"), FUNCTION("f", WHOLE("x"))));
    CHECK(allows(table, WHOLE("app"), FUNCTION("f", WHOLE("[xy]"))));
}

static void only_a_star_matches_what_has_no_name(void)
{
    const struct policy_table *table = table_of(
        "{'acls': [{'subject': 'a', 'permissions': 'x', 'symbols': ['*']},"
        "{'subject': 'b', 'permissions': 'x', 'compartments': ['*']},"
        "{'subject': 'c', 'permissions': 'x', 'symbols': ['', '?*'], 'compartments': ['']}]}");
    struct policy_target nameless_import = {.is_function = true};
    CHECK(allows(table, WHOLE("a"), &nameless_import));
    CHECK(allows(table, WHOLE("b"), &nameless_import));
    CHECK(!allows(table, WHOLE("c"), &nameless_import));
}

static void text_lists_keep_their_meaning(void)
{
    const struct policy_table *table = table_of(
        "Version 1\ncompartment a\ncompartment b\ncompartment c\n"
        "caller a\nimport\n\tf*\n\ncaller b\ntrust\n\tfast\n\ncaller *\ntrust\n\tpure\n\n"
        "callee c\nexport to a\n\tfirst\n\tboth\ncallee c\nexport to b\nexport to [TCB]\n\tboth\n"
        "callee c\n\tnobody\ncallee [RTLD]\nexport to b\n\tdl_c18n_pop_trusted_stack\n");
    CHECK(allows(table, WHOLE("a"), FUNCTION("f*", WHOLE("c"))));
    CHECK(!allows(table, WHOLE("a"), FUNCTION("fn", WHOLE("c"))));
    CHECK(allows(table, WHOLE("a"), VARIABLE("any", WHOLE("c"))));

    CHECK(policy_trust(table, WHOLE("b"), FUNCTION("fast", WHOLE("c"))));
    CHECK(!policy_trust(table, WHOLE("b"), VARIABLE("fast", WHOLE("c"))));
    CHECK(!policy_trust(table, WHOLE("a"), FUNCTION("fast", WHOLE("c"))));
    CHECK(!policy_trust(table, POLICY_EVERY_CALLER, FUNCTION("fast", WHOLE("c"))));
    CHECK(policy_trust(table, POLICY_EVERY_CALLER, FUNCTION("pure", WHOLE("c"))));

    CHECK(policy_limit(table, POLICY_EXPORT, WHOLE("c")) &&
          !policy_limit(table, POLICY_EXPORT, WHOLE("b")));
    CHECK(!policy_export_denial(table, WHOLE("a"), FUNCTION("first", WHOLE("c"))));
    CHECK(policy_export_denial(table, WHOLE("b"), FUNCTION("first", WHOLE("c"))));
    CHECK(!policy_export_denial(table, WHOLE("b"), FUNCTION("first", WHOLE("a"))));
    CHECK(policy_export_denial(table, WHOLE("a"), FUNCTION("both", WHOLE("c"))));
    CHECK(!policy_export_denial(table, WHOLE("b"), FUNCTION("both", WHOLE("c"))));
    CHECK(!policy_export_denial(table, WHOLE(POLICY_LIBC), FUNCTION("both", WHOLE("c"))));
    CHECK(policy_export_denial(table, WHOLE("a"), FUNCTION("nobody", WHOLE("c"))));
    CHECK(!policy_export_denial(table, WHOLE("a"), FUNCTION("unlisted", WHOLE("c"))));

    const struct policy_target *pop = FUNCTION("dl_c18n_pop_trusted_stack", WHOLE("api.so"));
    CHECK(policy_grants_explicitly(table, WHOLE("b"), pop));
    CHECK(!policy_grants_explicitly(table, WHOLE("c"), pop));
}

int main(void)
{
    grants_add_up();
    compartments_have_two_names();
    only_a_star_matches_what_has_no_name();
    text_lists_keep_their_meaning();
}
