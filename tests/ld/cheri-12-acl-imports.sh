#!/bin/bash
# Each import without a grant fails the link, and an older output is left as it was.
source "$(dirname "$0")/linker.sh"

compile a.c <<'EOF'
int first(void), second(void);
extern char third[];
char *a(void) { return third + first() + second() + second(); }
EOF
by_file a -- '{"subject": {"name": "a"}, "permissions": "x",
    "object": {"type": "symbol", "name": "first"}}'
refused 'policy forbids' -shared a.o
errors 2 'policy forbids executing second from compartment a \(used by a; see policy.json:1:' \
    'policy forbids accessing third from compartment a'

echo old >out
expect_failure 'policy forbids' link -shared a.o
prints old cat out

by_file a -- '{"subject": "a", "permissions": "x", "compartments": ["*"]}'
link -shared a.o
embeds 'reference a executes import second' 'reference a accesses import third'
