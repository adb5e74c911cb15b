#!/bin/bash
# A frame that is used too often to be watched does not hide the use of an older one, or of a block, from learn.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
sources=narrow build_way lazy
export AIM=block

cloison learn -o policy.json -- ./main hot >/dev/null
check_json policy.json '[.shares[] | select(.permissions == "rw") | .frames[] | sub("[.].*"; "")] == ["fill", "fill_and_count"]'
allowed hot
