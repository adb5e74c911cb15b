#!/bin/bash
# --stats lists every compartment once and counts each crossing under its caller and callee. Names
# stay text.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
expect_output compartments cloison run --stats stats.json ./main
check_crossings stats.json "${SAMPLE_CROSSINGS[@]}" main-libc libc-main
check_json stats.json '.version == 1'
check_json stats.json '[.compartments[].name] | sort == ["[libc]", "libone.so", "libtwo.so", "main"]'
check_json stats.json '[.edges[] | .caller, .callee] - [.compartments[].name] == []'
check_json stats.json '[.edges[] | [.caller, .callee]] | length == (unique | length)'
check_json stats.json 'all(.edges[]; .caller != .callee and .count > 0)'

cp main $'a "b\\\n\té'
cloison run --stats stats.json ./$'a "b\\\n\té' >out
check_json stats.json 'any(.compartments[]; .name == "a \"b\\\n\té")'
cp main $'not-\xff'
cloison run --stats stats.json ./$'not-\xff' >out
python3 -c 'import json; json.load(open("stats.json", encoding="utf-8"))'
