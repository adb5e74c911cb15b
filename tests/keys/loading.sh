#!/bin/bash
# A library that dlopen is loading is closed to a confined one from the start, and works afterwards.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_loading() {
    protect one confined
    allowed program
    WRITE=yes stopped "writing the loader's data from one" program
    amend '.compartments["libplugin.so"].confined = true'
    allowed library

    local flags=(-O2 -fPIC -I"$ROOT" -DIN_PLUGIN -c "$HERE/loading.cc")
    g++ "${flags[@]}" -o a.o
    g++ "${flags[@]}" -DOTHER_PART -o b.o
    echo '{"compartments": {"a": {"files": ["a.o"]}, "b": {"files": ["b.o"]}}}' >split.json
    g++ -shared -o libplugin.so a.o b.o -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=split.json
    echo '{"compartments": {"a": {"confined": true}}}' >policy.json
    allowed program
}
each_way check_loading
