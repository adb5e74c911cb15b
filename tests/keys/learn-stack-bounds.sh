#!/bin/bash
# A program that asks for its stack's bounds stays on that stack, under learn and under its policy.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
build_way lazy

cloison learn -o policy.json -- ./main | grep -qx reached
allowed
