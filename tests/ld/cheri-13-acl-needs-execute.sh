#!/bin/bash
# Calling a function or taking its address needs x; data needs any permission.
source "$(dirname "$0")/linker.sh"

compile a.c <<<'int imported(void); int data; int a(void) { return imported() + 1; }'
compile b.c <<<'int a(void); extern int data; void *b(void) { data++; return a; }'
by_file a b -- '{"subject": "a", "permissions": "r", "symbols": ["imported"]},
    {"subject": "b", "permissions": "rw", "compartments": ["a"]}'
refused 'policy forbids' -shared a.o b.o
errors 2 'executing imported from compartment a' 'executing a from compartment b'
