#!/bin/bash
# A fault in the first instruction of a function, which Cloison has moved, is reported at its own
# address. The handler can retry the instruction or skip it.
source "$(dirname "$0")/../lib.sh"

link_with=-rdynamic check_each_way main-one=2 one-main=0..2
