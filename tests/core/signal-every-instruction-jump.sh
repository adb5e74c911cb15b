#!/bin/bash
# A handler can jump away from any instruction of a crossing.
source "$(dirname "$0")/../lib.sh"

need ptrace
sources=signal-every-instruction ways=lazy each_way same_as_native ./main jump
sources=signal-every-instruction ways=hardened each_way same_as_native ./main alternate-jump
