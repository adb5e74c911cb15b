#!/bin/bash
# A library with much initial-exec TLS loads, whether linked or preloaded, and a plugin with a
# little still can.
source "$(dirname "$0")/../lib.sh"

for size in 8192 200000; do
    ways="lazy split" compile_with="-DLINKED_SIZE=$size" check_each_way main-one=2 main-plugin=2
done

check_preloaded() {
    LD_PRELOAD=$PWD/libplugin.so check_program main-one=2 main-plugin=2
}
ways=lazy compile_with=-DPLUGIN_SIZE=8192 each_way check_preloaded
