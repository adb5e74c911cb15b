#!/bin/bash
# A handler can walk the stack from any instruction of a crossing, as sampling profilers do.
source "$(dirname "$0")/../lib.sh"

need ptrace
sources=signal-every-instruction ways=lazy each_way same_as_native ./main backtrace
