#!/bin/bash
# Once a Morello program uses floating point, crossings, jumps and signals protect those registers too.
source "$(dirname "$0")/cheri.sh"

target=morello
build_program
for name in crossing first_use jump interrupted; do
    passes ./main "$name"
done
