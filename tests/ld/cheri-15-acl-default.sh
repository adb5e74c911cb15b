#!/bin/bash
# The subject "" restricts the default compartment. What the start-up files use needs no grant.
source "$(dirname "$0")/linker.sh"

compile a.c <<<'int data; int a(void) { return 1; }'
compile rest.c <<<'int granted(void), denied(void), a(void); extern int data;
    int rest(void) { return granted() + denied() + a() + data; }'
by_file a -- '{"subject": "", "permissions": "x", "symbols": ["granted"]}'
refused 'policy forbids' -shared a.o rest.o
errors 3 'executing denied from the default compartment' \
    'executing a from the default compartment' 'accessing data from the default compartment'

compile main.c <<<'__attribute__((constructor)) static void early(void) { __asm__(""); }
    int main(void) { return 0; }'
by_file main -- '{"subject": "", "permissions": "x", "symbols": ["granted"]}'
link main.o
./out
