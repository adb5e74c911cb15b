#!/bin/bash
# A seeded sample of the generated faulty programs is stopped, and none of their twins.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

"$HERE/matrix.py" --count 80
