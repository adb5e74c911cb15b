#!/bin/bash
# A long walk shows its progress, but only on a terminal, and the benchmark runs.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" "$BUILD/bench/graph"
walk=(cheritree --at fflush --from graph --kill -- "$BUILD/bench/graph" 70000 list)
python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "${walk[@]}" </dev/null >terminal
expect_text terminal 'cheritree: walking: 65536 objects read' $'waiting\r\e[K' 'What graph can reach'
"${walk[@]}" >out 2>err
[[ ! -s err ]] || fail "$(cat err)"

"$ROOT/bench/cheritree" --build "$BUILD" --rounds 1 --scale 0.002 list >table
[[ $(grep -Ec '^list( +[0-9.,-]+){7}$' table) == 3 ]] || fail "$(cat table)"
