#!/bin/bash
# The report is the first process's alone. With %p in its name each process writes its own.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
cloison run --stats stats.json ./main fork >out
check_crossings stats.json "${SAMPLE_CROSSINGS[@]}"
cloison run --stats stats.json sh -c './main; true' >out
check_json stats.json 'all(.compartments[]; .name != "libone.so")'

mkdir each
# shellcheck disable=SC2016 # The inner shell expands it.
cloison run --stats each/%p.json sh -c 'echo $$ >id; ./main fork; true' >out
reports=(each/*.json)
((${#reports[@]} == 3)) || fail "not three reports: ${reports[*]}"
check_json "each/$(<id).json" 'all(.compartments[]; .name != "libone.so")'
jq -s 'map([.edges[] | select(.caller == "libtwo.so" and .callee == "main").count] | add // 0) | sort' \
    each/* >counts
check_json counts '. == [0, 3, 100]'
