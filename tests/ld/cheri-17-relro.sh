#!/bin/bash
# A compartment's relocated constants have pages of their own, which still become read-only.
source "$(dirname "$0")/linker.sh"

for name in a b; do
    compile $name.c <<<"int ${name}_data = 7; int *const ${name}_pointer = &${name}_data;"
done
compile main.c <<'EOF'
extern int *a_pointer, *b_pointer;
int main(int argc, char **argv)
{
    if (argc > 1)
        *(*argv[1] == 'a' ? &a_pointer : &b_pointer) = &argc;
    return *a_pointer + *b_pointer == 0;
}
EOF
by_file a b
link main.o a.o b.o -Wl,-z,relro
owns a a_pointer
owns b b_pointer
embeds 'range a relro [0-9]+ 4096'
./out
for name in a b; do
    status=0
    ./out $name || status=$?
    [[ $(kill -l $status) == SEGV ]] || fail "${name}_pointer is writable"
done
