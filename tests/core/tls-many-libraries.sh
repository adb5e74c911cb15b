#!/bin/bash
# Dozens of libraries with thread-local data load at start-up, and dozens more through dlopen.
source "$(dirname "$0")/../lib.sh"

# Copies that have no soname count as different libraries.
gcc -shared -fPIC -O2 -D_GNU_SOURCE -DIN_PLUGIN -I"$ROOT" "$HERE/tls-many-libraries.c" -o copy.so
linked=
for number in {0..79}; do
    cp copy.so "libtls$number.so"
    ((number >= 40)) || linked+=" -ltls$number"
done
link_with=$linked build_way lazy
check_program main-tls0=2 main-tls39=2 main-tls40=2 main-tls79=2
