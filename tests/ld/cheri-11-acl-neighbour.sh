#!/bin/bash
# Without -ffunction-sections a symbol takes its whole section along, so its neighbours need no
# grant.
source "$(dirname "$0")/linker.sh"

compile all.c <<'EOF'
int granted(void);
int neighbour(void) { return 1; }
int a(void) { return granted() + neighbour(); }
EOF
policy '{"compartments": {"a": {"symbols": ["a"]}},
    "acls": [{"subject": "a", "permissions": "x", "symbols": ["granted"]}]}'
link -shared all.o
owns a a neighbour

gcc -fPIC -ffunction-sections -c all.c
refused 'policy forbids executing neighbour from compartment a' -shared all.o
