#!/bin/bash
# r and rw both let a compartment reach a variable, and one that no rule names is unrestricted.
# There is no capability to make read-only.
source "$(dirname "$0")/linker.sh"

compile data.c <<<'int readable = 1, writable = 2, secret = 3;'
compile a.c <<<'extern int readable, writable; void a(void) { writable = readable; }'
compile b.c <<<'extern int readable, writable, secret; void b(void) { readable = writable = secret; }'
grants='{"subject": "a", "permissions": "rw", "symbols": ["writable"]}'
by_file a b -- "$grants"', {"subject": "a", "permissions": "r", "symbols": ["readable"]}'
link -shared a.o b.o data.o
embeds 'reference a accesses default readable' 'reference b accesses default secret'

by_file a b -- "$grants"', {"subject": "a", "permissions": "", "symbols": ["readable"]}'
refused 'policy forbids accessing readable from compartment a' -shared a.o b.o data.o
errors 1
