#include "policy/overview.h"
#include "tests/policy/driver.h"

static void objects_are_assigned_in_order(void)
{
    struct policy_set set = {
        .builtin = table_of("{'compartments': {'[libc]': {'libraries': ['libc.so.6']},"
                            "'vm': {'libraries': ['libvm*'], 'dependents': ['libvm.so'],"
                            "       'native_stack': true, 'comment': ['It', 'scans.']}}}"),
        .user =
            table_of("{'compartments': {'mine': {'libraries': ['libc*', 'libvm2*', '/opt/*']},"
                     "'users': {'dependents': ['libkey.so'], 'libraries': ['libcx*']},"
                     "'parts': {'libraries': ['a.so:*']}, 'whole': {'libraries': ['b.so*']}}}")};
    CHECK(same(policy_assign(&set, SONAME("libc.so.6")).name, POLICY_LIBC));
    CHECK(same(policy_assign(&set, SONAME("libcap.so")).name, "mine"));
    CHECK(!policy_assign(&set, SONAME("libcap.so")).claim.rival);
    CHECK(!policy_assign(&set, SONAME("libcap.so")).native_stack_reason);
    CHECK(policy_assign(&set, SONAME("libcxx.so")).claim.rival->owner == 1);
    CHECK(same(policy_assign(&set, SONAME("libvm.so")).reason, "It scans."));
    CHECK(same(policy_assign(&set, SONAME("libvm2.so")).name, "mine"));
    CHECK(same(policy_assign(&set, SONAME("libvm2.so")).native_stack_reason, "It scans."));

    struct policy_object object = {.path = "/lib/ext.so",
                                   .needed = (const char *[]){"libvm.so", "libkey.so"}};
    CHECK(same(policy_assign(&set, &object).name, "ext.so"));
    object.soname = "libext.so.1";
    object.imports_stack_end = true;
    CHECK(same(policy_assign(&set, &object).name, "libext.so.1"));
    CHECK(policy_assign(&set, &object).native_stack_reason);
    object.needed_count = 1;
    CHECK(same(policy_assign(&set, &object).name, "vm"));
    object.needed_count = 2;
    CHECK(same(policy_assign(&set, &object).name, "users"));
    object.real_path = "/opt/deep/ext.so";
    CHECK(same(policy_assign(&set, &object).name, "mine"));

    CHECK(policy_claim_part(set.user, "a.so:codec").pattern);
    CHECK(!policy_claim_part(set.user, "b.so:codec").pattern);
}

static enum policy_verdict verdict(const struct policy_set *set, const struct policy_target *target)
{
    return policy_decide(set, PART("lib.so", "a"), target, false).verdict;
}

static void every_table_must_allow(void)
{
    struct policy_set set = {
        policy_builtin(),
        table_of("{'acls': [{'subject': 'a', 'permissions': 'x', 'symbols': ['both', 'user']}],"
                 "'trusted': [{'subject': 'a', 'symbols': ['hot'], 'libraries': ['libc.so.6']}],"
                 "'implied': [{'symbols': ['common']}]}"),
        table_of("{'acls': [{'subject': 'a', 'permissions': 'x', 'symbols': ['both', 'own'],"
                 "'compartments': ['b']}], 'trusted': [{'subject': '*', 'symbols': ['system']}]}")};
    CHECK(verdict(&set, FROM_LIBC("both")) == POLICY_ALLOWED);
    CHECK(policy_decide(&set, PART("lib.so", "a"), FROM_LIBC("user"), false).table == set.embedded);
    CHECK(verdict(&set, FROM_LIBC("user")) == POLICY_DENIED);
    CHECK(verdict(&set, FROM_LIBC("own")) == POLICY_DENIED);
    CHECK(verdict(&set, FROM_LIBC("common")) == POLICY_DENIED);
    /* An object cannot trust its way past the user's rules. */
    CHECK(verdict(&set, FROM_LIBC("system")) == POLICY_DENIED);
    CHECK(verdict(&set, FROM_LIBC("hot")) == POLICY_RUNS_IN_CALLER);
    CHECK(verdict(&set, FUNCTION("hot", WHOLE("other"))) == POLICY_DENIED);

    CHECK(verdict(&set, FROM_LIBC("memcpy")) == POLICY_RUNS_IN_CALLER);
    CHECK(verdict(&set, FUNCTION("memcpy", WHOLE("other"))) == POLICY_DENIED);
    CHECK(verdict(&set, FROM_LIBC("__cxa_finalize")) == POLICY_ALLOWED);
    struct policy_target *ifunc = FROM_LIBC("wcslen");
    ifunc->is_ifunc = true;
    CHECK(verdict(&set, ifunc) == POLICY_RUNS_IN_CALLER);

    const struct policy_target *in_b = FUNCTION("user", PART("lib.so", "b"));
    CHECK(policy_decide(&set, PART("lib.so", "a"), in_b, true).verdict == POLICY_ALLOWED);
    CHECK(verdict(&set, FUNCTION("user", PART("other.so", "b"))) == POLICY_DENIED);

    set.embedded = NULL;
    CHECK(verdict(&set, FROM_LIBC("common")) == POLICY_ALLOWED);
}

static void protections_are_found(void)
{
    struct policy_place place;
    CHECK(
        !policy_first_protection(table_of("{'compartments': {'a': {'confined': false}}}"), &place));
    const struct policy_table *table =
        table_of("{'compartments': {'a': {'default': true},\n'b': {'private': true}}}");
    CHECK(same(policy_first_protection(table, &place), "private"));
    CHECK(place.line == 2 && place.column == 7);
    CHECK(policy_catch_all(table) == policy_compartments(table));
    table = table_of("{'compartments': {'a': {'confined': true}}}");
    CHECK(same(policy_first_protection(table, &place), "confined") && !policy_catch_all(table));
    table = table_of("{'syscalls': [{'subject': 'a', 'allow': []}]}");
    CHECK(!policy_first_protection(table, &place));
    table = table_of(
        "{'shares': [{'subject': 'a', 'permissions': 'r', 'owner': 'b', 'regions': ['data']}]}");
    CHECK(same(policy_first_protection(table, &place), "shares"));
}

int main(void)
{
    CHECK(!policy_validate(policy_builtin(), policy_builtin()->size));
    objects_are_assigned_in_order();
    every_table_must_allow();
    protections_are_found();
}
