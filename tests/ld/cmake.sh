#!/bin/bash
# A CMake project takes the linker and the policy from LDFLAGS.
source "$(dirname "$0")/linker.sh"

make_program
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.13)
project(sample C)
add_library(parts STATIC one.c two.c)
add_executable(main main.c)
target_link_libraries(main parts)
EOF
policy '{"compartments": {"one": {"files": ["one.c.o"]}, "two": {"files": ["libparts.a:two.*"]}}}'
LDFLAGS="--ld-path=$BUILD/bin/cloison-ld -Wl,--compartment-policy=$PWD/policy.json" CC=clang \
    cmake -B made
MAKEFLAGS='' cmake --build made
read_table made/main
owns one one
owns two two
prints 42 made/main
