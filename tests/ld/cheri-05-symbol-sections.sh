#!/bin/bash
# Functions in sections of their own are gathered into one section for each compartment, with or
# without the user's linker script.
source "$(dirname "$0")/linker.sh"

compile all.c -ffunction-sections <<'EOF'
int first(void) { return 1; }
int second(void) { return 20; }
int third(void) { return 300; }
int rest(void) { return first() + second() + third(); }
EOF
compile main.c <<<'int rest(void); int main(void) { return rest() != 321; }'
cat >layout.ld <<'EOF'
SECTIONS {
    . = SIZEOF_HEADERS;
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(4096);
    .text : { *(.text .text.*) }
    . = ALIGN(4096);
    .dynamic : { *(.dynamic) }
    . = ALIGN(4096);
    .data : { from_script = .; *(.data .data.*) }
    /DISCARD/ : { *(.note.*) }
}
EOF
policy '{"compartments": {"a": {"symbols": ["first", "third"]}, "b": {"symbols": ["second"]}}}'
for script in -Wl,-O1 -Wl,-T,layout.ld; do
    link -shared all.o "$script" -Wl,-z,norelro
    owns a first third
    owns b second
    owns default rest
    prints '.text .text.a .text.b' xargs < <(readelf -SW out | grep -o '\.text[^ ]*' | sort)
    gcc main.o ./out -o main
    ./main
done
owns default from_script
