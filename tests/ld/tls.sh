#!/bin/bash
# Thread-local variables stay in the one TLS block, but ACLs count each as its file's.
source "$(dirname "$0")/linker.sh"

compile a.c <<'EOF'
__thread int visible = 5;
static __thread int own;
int a(void) { return visible + ++own; }
EOF
compile b.c <<<'extern __thread int visible; int b(void) { return ++visible; }'
compile main.c <<<'int a(void), b(void); int main(void) { return b() != 6 || a() != 7; }'
for kind in -pie -shared; do
    by_file a b -- '{"subject": "[ab]", "permissions": "x", "symbols": ["nothing"]}'
    refused 'policy forbids accessing visible from compartment b' $kind main.o a.o b.o
    errors 1
    by_file a b -- '{"subject": "[ab]", "permissions": "rw", "compartments": ["a"]}'
    link $kind main.o a.o b.o
    [[ $kind == -pie ]] || { mv out libout.so && gcc ./libout.so -o out; }
    ./out
done
