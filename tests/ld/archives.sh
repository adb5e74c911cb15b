#!/bin/bash
# Members are placed in thin archives, whole archives, groups and linker scripts, and when two have
# one name.
source "$(dirname "$0")/linker.sh"

make_program
compile unused.c <<<'int unused(void) { return 0; }'
mkdir lib
ar rcs lib/libone.a one.o unused.o
ar rcs lib/libtwo.a two.o
ar rcsT lib/libthin.a one.o two.o
echo 'GROUP(libone.a libtwo.a)' >lib/libscript.so
by_file one two
for inputs in -lthin -lscript '-Wl,--start-group -ltwo -lone -Wl,--end-group' \
    '-Wl,--start-lib,one.o,two.o,unused.o,--end-lib' '-lone -ltwo -lone'; do
    # shellcheck disable=SC2086 # A list of arguments.
    link main.o -Llib $inputs
    owns one one
    owns two two
    lacks 'symbol unused .*'
    prints 42 ./out
done

policy '{"compartments": {"all": {"files": ["libone.a:*"]}}}'
link -shared -Wl,--whole-archive lib/libone.a -Wl,--no-whole-archive,--exclude-libs,libone.a
owns all one unused
! nm -D out | grep -w unused || fail "--exclude-libs was lost"

for name in one two unused; do
    mkdir $name
    cp $name.o $name/part.o
done
ar qcs libtwins.a {unused,one,two}/part.o
by_file part
link main.o libtwins.a
owns part one two
prints 42 ./out
policy '{"compartments": {"a": {"symbols": ["two"]}}}'
refused 'cannot place symbol two: .* several members called libtwins.a\(part.o\)' main.o libtwins.a
policy '{"compartments": {"a": {"symbols": ["unused"]}}}'
refused 'no output sections for compartment a' main.o libtwins.a
