#!/bin/bash
# dlopen searches the RUNPATH of the library that calls it, and expands $ORIGIN to that library's
# folder.
source "$(dirname "$0")/../lib.sh"

check_moved_plugin() {
    mkdir -p lib/plugins
    mv libplugin.so lib/plugins
    mv libone.so libtwo.so lib
    LD_LIBRARY_PATH=lib check_program main-one=1 one-plugin=2
}
ways=$SEPARATE_WAYS link_one_with=-Wl,-rpath,\$ORIGIN/plugins each_way check_moved_plugin
