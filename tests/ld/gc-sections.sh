#!/bin/bash
# What --gc-sections removes is neither placed nor judged, and --icf folds nothing across
# compartments.
source "$(dirname "$0")/linker.sh"

compile a.c -ffunction-sections -fdata-sections <<'EOF'
int system(const char *);
int dead_data = 1, dead_zero;
int dead(void) { return system("") + dead_data + dead_zero; }
int a(void) { return 21; }
int a_again(void) { return 21; }
EOF
compile b.c -ffunction-sections <<<'int b(void) { return 21; }'
compile idle.c <<<'int idle(void) { return 0; }'
compile main.c <<<'int a(void), a_again(void), b(void); int main(void) { return a() + b() != 2 * a_again(); }'
by_file a b -- '{"subject": "a", "permissions": "x", "symbols": ["nothing"]}'
refused 'policy forbids executing system' main.o a.o b.o
link main.o a.o b.o -Wl,--gc-sections,--icf=all
./out
owns a a a_again
owns b b
lacks 'symbol dead.*|range a (data|bss) .*'
prints 1 grep -c . < <(awk '$1 == "address" && $2 ~ /^a/ { print $3 }' table | sort -u)

by_file a idle
refused 'no output sections for compartment idle' main.o a.o b.o idle.o -Wl,--gc-sections
