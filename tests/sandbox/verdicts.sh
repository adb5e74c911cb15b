#!/bin/bash
# The program's filter still judges the program's calls: those that the runtime is allowed for itself,
# and those that it makes on the program's behalf. A filter that cannot be kept as it is, is refused.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

build_way lazy
for mode in "${MODES[@]}"; do
    use_mode "$mode" libone.so
    same_as_native ./main
done

./main long
./main address
expect_refusal 125 'filter has 4096 instructions .* at most 4096' cloison run ./main long
expect_refusal 125 'filter judges system calls by their address' cloison run ./main address
