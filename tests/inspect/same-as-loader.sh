#!/bin/bash
# On stock programs, the graph has the bindings that the loader really makes.
source "$(dirname "$0")/inspect.sh"

for name in tcpdump gdb; do
    python3 "$HERE/same-as-loader.py" "$name"
done
