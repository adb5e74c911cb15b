#!/bin/bash
# The compiler's static helpers run in their caller's compartment and need no grant.
source "$(dirname "$0")/linker.sh"

compile a.c <<<'__int128 a(__int128 x, __int128 y) { return x / y; }'
by_file a -- '{"subject": "a", "permissions": "x", "symbols": ["nothing"]}'
link -shared a.o
owns shared __divti3
