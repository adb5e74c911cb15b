#!/bin/bash
# What links, but not as the policy asks, gets a warning.
source "$(dirname "$0")/linker.sh"

compile a.c <<<'int a(void) { return 1; } __attribute__((section("custom"))) int odd(void) { return 2; }'
by_file a
link -shared a.o 2>log
grep -q 'warning: the code in a.o:(custom) stays in the default compartment' log
owns default odd
refused 'error: the code in a.o:.custom. stays' -shared a.o -Wl,--fatal-warnings
