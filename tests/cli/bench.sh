#!/bin/bash
# The benchmark prints a ratio for each row, and refuses to time a run that fails or prints
# something else. Its figures are not judged here.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

copy_tree tree
MAKEFLAGS='' make -s -C "$ROOT" BUILD="$PWD/tree" "$PWD"/tree/bench/{call,grow}
bench=("$ROOT/bench/run" --build tree --rounds 2 --scale 0.002)
"${bench[@]}" call tcpdump >out
[[ $(grep -Ec ' [nm]s +[0-9.]+ +[0-9.]+-[0-9.]+$' out) == 2 ]] || fail "$(cat out)"
grep -Eq '[0-9]+ compartments, [1-9][0-9,]+ transitions' out

"$ROOT/bench/scale" --build tree --rounds 1 --scale 0.02 start dlopen threads sweeps depth >out
[[ $(grep -Ec '^ +20(,000)?( +-?[0-9][-0-9.]*){4}$' out) == 5 ]] || fail "$(cat out)"

expect_status 1 'absent.pcap' "${bench[@]}" --capture absent.pcap tcpdump
printf '#!/bin/sh\necho quick\n' >tree/bin/cloison
expect_status 1 'print different things' "${bench[@]}" tcpdump
