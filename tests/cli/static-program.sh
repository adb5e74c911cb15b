#!/bin/bash
# A static program runs as one compartment, with a notice, unless an ACL would restrict it.
source "$(dirname "$0")/../lib.sh"

echo 'int puts(const char *); int main(int c, char **v) { puts(v[1]); return 5; }' >static.c
for kind in static static-pie; do
    gcc -$kind static.c -o $kind
    expect_status 5 '^cloison: .*static' cloison run -- ./$kind word >out
    [[ $(<out) == word && $(wc -l <failure.err) == 1 ]] || fail "it printed: $(cat out)"
    expect_status 5 '^cloison: .*static' cloison run -- env ./$kind word >out
done

expect_status 5 '^cloison: .*static' cloison run --stats stats.json -- ./static word >out
check_json stats.json '.transitions == 0 and .compartments == [{name: "static"}]'

echo '{"acls": [{"subject": "static", "permissions": "x", "symbols": ["none"]}]}' >policy.json
expect_refusal 126 ACL cloison run --policy policy.json -- ./static word
expect_refusal 126 ACL cloison run --policy policy.json -- env ./static word

# The loader would execute it before it had loaded the runtime.
loader=/lib64/ld-linux-x86-64.so.2
expect_refusal 126 ACL cloison run --policy policy.json -- $loader ./static word
expect_refusal 126 ACL cloison run --policy policy.json -- env $loader --inhibit-cache --argv0 a ./static word
expect_status 5 '^cloison: .*static' cloison run -- $loader ./static word >out
