#!/bin/bash
# Names of files, sections and compartments stay text in the linker script.
source "$(dirname "$0")/linker.sh"

make_program
odd='a (b) *[c]; é'
mkdir "$odd"
ar rcs "$odd/lib(x).a" two.o
objcopy --rename-section '.text=.text.x*[y] {z}' one.o "$odd/one.o"
policy '{"compartments": {"} \"x\" /* é": {"files": ["one.o"]}, "rel.ro": {"files": ["two.o"]}}}'
link main.o "$odd/one.o" "$odd/lib(x).a"
prints 42 ./out
embeds 'symbol one \} "x" /\* é [0-9]+' 'range rel.ro data .*'

cp one.o 'quo"te.o'
policy '{"compartments": {"a": {"symbols": ["one"]}}}'
refused 'cannot place quo"te.o' main.o 'quo"te.o' two.o
