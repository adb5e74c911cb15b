#!/bin/bash
# A damaged table is refused, or else can be queried without leaving it.
source "$(dirname "$0")/policy.sh"

build_driver damaged-table -fsanitize=address,undefined -fno-sanitize-recover=all \
    "$ROOT"/policy/{glob,search,validate,query,decide,files/json_writer}.c
ASAN_OPTIONS=detect_leaks=0 ./damaged-table "$HERE/samples/everything.json"
