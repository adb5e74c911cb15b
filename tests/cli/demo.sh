#!/bin/bash
# The demo runs the system's tcpdump, finds its output unchanged, and shows its crossings.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

copy_tree tree
BUILD=$PWD/tree PACKETS=300 "$ROOT/examples/demo/run" >out
grep -Eq '^All [0-9]+ lines are those of a native run' out || fail "$(cat out)"
grep -Eq '^libpcap[^ ]+ +tcpdump +300$' out || fail "not one callback a packet: $(cat out)"
