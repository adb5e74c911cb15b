#!/bin/bash
# An ACL holds on every way of naming a symbol, as lld resolved it.
source "$(dirname "$0")/linker.sh"

compile main.c <<<'int main(void) { return 0; } int __wrap_rand(void) { return 4; } int real(void) { return 5; }
    static void *choose(void) { return real; } int chosen(void) __attribute__((ifunc("choose")));'
by_file a -- '{"subject": "a", "permissions": "x", "symbols": ["rand", "fopen64"]}'
while IFS='|' read -r wanted flags link_flag source; do
    read -ra options <<<"$flags"
    compile a.c -include stdio.h -include stdlib.h "${options[@]}" <<<"$source"
    refused "policy forbids $wanted from compartment a" main.o a.o "$link_flag"
    errors 1
done <<'EOF'
executing system|-fno-plt -O2|-pie|int a(void) { return system(""); }
executing system|-fno-pic|-no-pie|void *a(void) { return system; }
executing system||-pie|void *stored = system;
accessing stderr|-fno-pic|-no-pie|void *a(void) { return stderr; }
executing __wrap_rand||-Wl,--wrap=rand|int a(void) { return rand(); }
executing (alias.)?[a-z]+||-Wl,--defsym=alias=real|int alias(void); int a(void) { return alias(); }
executing real|-fno-plt -O2|-pie|int real(void); int a(void) { return real(); }
executing chosen|-fPIE|-pie|int chosen(void); void *a(void) { return chosen; }
executing __cxa_atexit||-pie|void a(void) { atexit(a); }
EOF

# A grant covers aliases, and the built-in policy covers what no source asks for.
compile a.c -include stdio.h -include string.h -fstack-protector-all <<<'
    void *a(char *name) { return fopen(name + strlen(name), "r"); }'
link main.o a.o
by_file a -- '{"subject": "out:a", "permissions": "x", "compartments": ["[libc]"]}'
link main.o a.o
by_file a -- '{"subject": "out:a", "permissions": "x", "compartments": ["libz.so.1"]}'
refused 'policy forbids executing fopen' main.o a.o
policy '{"compartments": {"a": {"files": ["a.o"]}},
    "exports": [{"owner": "[libc]", "symbols": ["fopen"], "to": [""]}]}'
refused 'policy forbids executing fopen from compartment a' main.o a.o
