#!/bin/bash
# A compartment that matches nothing is an error, unless it is meant for run time or that is
# allowed.
source "$(dirname "$0")/linker.sh"

make_program
by_file one absent two
refused 'policy.json:1:[0-9]+: no output sections for compartment absent' main.o one.o two.o
link main.o one.o two.o -Wl,--allow-empty-compartments
embeds 'compartment one' 'compartment two' 'reference one executes two two'
lacks 'compartment absent'

policy '{"compartments": {"one": {"files": ["one.o"]}, "z": {"libraries": ["libz.so*"]}}}'
link main.o one.o two.o
lacks 'compartment z'
