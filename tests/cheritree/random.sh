#!/bin/bash
# On seeded random graphs, the intervals and the paths' lengths are those of a plain walk.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

build_way lazy
python3 -B "$HERE/random_graphs.py" "${SEED:-1}" "${GRAPHS:-12}"
