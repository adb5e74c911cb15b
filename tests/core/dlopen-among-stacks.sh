#!/bin/bash
# Compartments' stacks do not wall a library in, so that its gates have no room within their reach.
source "$(dirname "$0")/../lib.sh"

ways=lazy each_way true
cd lazy
for number in {0..23}; do
    cp libplugin.so "libwall$number.so"
done
same_as_native ./main
