#!/bin/bash
# A policy in two files gives the same output as in one, and equal names merge.
source "$(dirname "$0")/linker.sh"

make_program
by_file one two
link main.o one.o two.o
mv out single
echo '{"compartments": {"one": {"files": ["one.o"]}, "two": {}}}' >policy.json
echo '{"compartments": {"two": {"files": ["two.o"]}}}' >more.json
link main.o one.o two.o -Wl,--compartment-policy,more.json
cmp single out
prints 42 ./out
