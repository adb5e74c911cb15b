#!/bin/bash
# Unclaimed data joins its only user, unless it is exported or inference is off.
source "$(dirname "$0")/linker.sh"

compile data.c -fdata-sections -fvisibility=hidden <<'EOF'
int only_a = 1, behind = 2, both = 3;
int *pointer = &behind;
__attribute__((visibility("default"))) int exported = 4;
EOF
compile a.c <<<'extern int only_a, both, exported, *pointer;
    int a(void) { return only_a + both + exported + *pointer; }'
compile b.c <<<'extern int both; int b(void) { return both; }'
by_file a b
link -shared a.o b.o data.o -Wl,--verbose-c18n 2>log
owns a only_a pointer behind
owns default both exported
grep -q 'data.o:(.data.only_a) is assigned to compartment a (inference)' log
link -shared a.o b.o data.o -Wl,--no-compartment-inference
owns default only_a pointer behind both exported

# In a program, a visible symbol counts as exported.
compile main.c <<<'int a(void); int main(void) { return a() != 10; }'
link main.o a.o b.o data.o
owns a only_a
owns default exported main
./out
