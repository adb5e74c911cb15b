#!/bin/bash
# The JSON Schema accepts and refuses what the reader does.
source "$(dirname "$0")/policy.sh"

build_driver canonical
# The system's Python is the one that sees the system's packages.
/usr/bin/python3 "$HERE/schema.py" "$BUILD/share/cloison/policy.schema.json" \
    "$HERE/samples/everything.json"
