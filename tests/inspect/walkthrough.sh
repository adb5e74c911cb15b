#!/bin/bash
# The walk-through's commands print what it says they do.
source "$(dirname "$0")/inspect.sh"

python3 "$HERE/walkthrough.py" "$ROOT/docs/walkthrough.md"
