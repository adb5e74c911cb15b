#!/bin/bash
# Under every mix of RELRO, binding mode and PLT, calls cross, code and RELRO pages end up
# read-only, and no page is both writable and executable.
source "$(dirname "$0")/../lib.sh"

for plt in -fplt -fno-plt; do
    for relro in relro norelro; do
        for binding in lazy now; do
            ways=lazy compile_with=$plt link_with=-Wl,-z,$relro,-z,$binding \
                check_each_way main-one=1 one-two=1 two-main=1
        done
    done
done
ways="split split-library" check_each_way main-one=1 one-two=1 two-main=1
