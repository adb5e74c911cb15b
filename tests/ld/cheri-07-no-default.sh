#!/bin/bash
# --no-default-compartment names each section that is left over.
source "$(dirname "$0")/linker.sh"

make_program
options=(-shared -nostdlib one.o two.o '-Wl,--no-default-compartment')
by_file one
refused 'not assigned to a compartment' "${options[@]}"
errors 2 'two.o:\(.text\)' 'two.o:\(.data\)'
by_file one two
link "${options[@]}"

# The catch-all takes the start-up files too.
policy '{"compartments": {"one": {"files": ["one.o"]}, "others": {"default": true}}}'
link main.o one.o two.o -Wl,--no-default-compartment
owns one one
owns others main two factor _start
prints 42 ./out
