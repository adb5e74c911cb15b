#!/bin/bash
# The first spelling of a member that any pattern matches decides.
source "$(dirname "$0")/linker.sh"

make_program
mkdir lib
ar rcs lib/libparts.a one.o two.o
bare='"b": {"files": ["one.o", "two.o"]}'
for spelling in libparts.a:one.o lib/libparts.a:one.o '*.a:o*'; do
    policy "{\"compartments\": {\"a\": {\"files\": [\"$spelling\"]}, $bare}}"
    link main.o lib/libparts.a
    owns a one calls
    owns b two factor
done
policy "{\"compartments\": {$bare}}"
link main.o -Llib -lparts
owns b one two
prints 42 ./out

policy '{"compartments": {"a": {"files": ["o*.o"]}, "b": {"files": ["one.*"]}}}'
refused 'policy.json:1:[0-9]+: input file one.o is assigned to compartment a and b' \
    main.o one.o two.o
