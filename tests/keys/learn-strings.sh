#!/bin/bash
# A string that outgrows its object can still be read, where the program has its own copy of the class's code. Its other strings cannot.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
# The program's copies are not to be inlined into their callers.
compile_with='-fno-inline-functions -fno-inline-functions-called-once' build_way lazy
strip main

cloison learn -o policy.json ./main name >/dev/null
allowed name-that-is-too-long-to-be-kept-inside
HOSTILE=yes stopped 'reading the heap of main' name
