#!/bin/bash
# A static program runs as one compartment, with a notice.
source "$(dirname "$0")/../lib.sh"

echo 'int puts(const char *); int main(int c, char **v) { puts(v[1]); return 5; }' >static.c
for kind in static static-pie; do
    gcc -$kind static.c -o $kind
    expect_status 5 '^cloison: .*static' cloison run -- ./$kind word >out
    [[ $(<out) == word && $(wc -l <failure.err) == 1 ]] || fail "it printed: $(cat out)"
    expect_status 5 '^cloison: .*static' cloison run -- env ./$kind word >out
done
