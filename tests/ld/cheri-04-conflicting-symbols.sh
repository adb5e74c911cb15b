#!/bin/bash
# One section cannot go to two compartments, whether symbols or files claim it.
source "$(dirname "$0")/linker.sh"

compile both.c <<<'int first(void) { return 1; } int second(void) { return 2; }'
policy '{"compartments": {"a": {"symbols": ["first"]}, "b": {"symbols": ["second"]}}}'
refused 'assigned to compartment a by symbol first and compartment b by symbol second' -shared both.o
errors 1 -ffunction-sections

policy '{"compartments": {"a": {"files": ["both.o"]}, "b": {"symbols": ["second"]}}}'
refused 'both.o is assigned to compartment a, but symbols in section .text .* b' -shared both.o

policy '{"compartments": {"a": {"symbols": ["fir*"]}, "b": {"symbols": ["*st"]}}}'
refused 'symbol first is assigned to compartment a and b' -shared both.o
