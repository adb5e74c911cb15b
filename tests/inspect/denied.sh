#!/bin/bash
# check finds denied imports however the program was built.
source "$(dirname "$0")/inspect.sh"

library libapi.so <<'EOF'
int limit = 1, secret = 2;
__thread int slot;
int granted() { return 0; }
int stored() { return 0; }
int real_name() { return 0; }
int other_name() __attribute__((alias("real_name")));
static int choice() { return 0; }
static void *resolve() { return choice; }
int chosen() __attribute__((ifunc("resolve")));
EOF
cat >main.c <<'EOF'
extern int limit, secret;
extern __thread int slot;
extern char **environ;
int granted(), stored(), other_name(), chosen(), absent() __attribute__((weak));
int (*pointer)() = stored;
int main(int count, char **words)
{
    return granted() + other_name() + chosen() + limit + secret + slot + !environ +
           strlen(*words) + system(*words) + (absent && absent());
}
EOF
acl main x granted real_name >functions.json
acl main r limit environ chosen >data.json
for flags in '' '-fPIC -fno-plt' '-no-pie -fno-pie' '-fuse-ld=lld -Wl,-z,now' \
    '-Wl,--hash-style=sysv -s'; do
    # shellcheck disable=SC2086 # A list of flags.
    program main -lapi $flags <main.c
    expect_text 'main>chosen main>secret main>slot main>stored main>system' \
        "$(denied --policy functions.json --policy data.json ./main)"
    check_json report.json '.warnings == []'
done
grep -Fx 'cloison: policy forbids executing system from main (defined by [libc]; restricted by functions.json:3:5)' report.err
grep -F 'cloison: policy forbids accessing secret from main (defined by libapi.so;' report.err
check_json report.json '.denied[] | select(.symbol == "secret") == {caller: "main",
    callee: "libapi.so", symbol: "secret", symbol_version: null, kind: "data", verdict: "denied",
    rule: "functions.json:3:5"}'

echo '{"acls": [{"subject": "main", "permissions": "rx", "compartments": ["lib*", "[libc]"]}]}' >all.json
report 0 --strict --policy all.json ./main

echo '{"compartments": {"main": {"libraries": ["main", "libapi.so"]}}}' >joined.json
expect_text 'main>system' "$(denied --policy joined.json --policy data.json ./main)"

printf 'Version 1\ncompartment api\n\tlibapi.so\ncallee api\n\tgranted\n' >exports.txt
expect_text 'main>granted' "$(denied --policy exports.txt ./main)"
