#!/bin/bash
# Compiled calls put structures, surplus arguments and variadic ones where assembly expects them.
source "$(dirname "$0")/cc.sh"

check() {
    compile -O1 -I"$ROOT" -I"$ROOT/rtld/arch/$target" -o main "$SOURCE" "$HERE/convention.S"
    passes ./main
    prints '1 2 3 4 5 6 7'
}

on_each_target check
