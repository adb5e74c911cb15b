#!/bin/bash
# Other code, loaded under the name and at the address of a plugin that was closed, is not
# mistaken for it.
source "$(dirname "$0")/../lib.sh"

check_replacement() {
    # With no build id and the same size and date, only the contents tell the two apart.
    mkdir -p second
    (cd second && compile_with=-DSECOND build_way "$way")
    touch -r libplugin.so second/libplugin.so
    check_program main-plugin=4 plugin-one=2 plugin-two=2
}
ways="lazy clang" link_with=-Wl,--build-id=none each_way check_replacement
