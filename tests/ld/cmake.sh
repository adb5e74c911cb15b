#!/bin/bash
# A CMake project takes one policy from LDFLAGS, and its probes answer as they do without it.
source "$(dirname "$0")/project.sh"

make_project .c.o
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.13)
project(sample C)
include(CheckSymbolExists)
check_symbol_exists(getrandom sys/random.h HAS_GETRANDOM)
if(NOT HAS_GETRANDOM)
    message(FATAL_ERROR "the policy changed a probe's answer")
endif()
set(CMAKE_REQUIRED_FLAGS -flto)
check_symbol_exists(puts stdio.h HAS_LTO)
if(NOT HAS_LTO)
    message(FATAL_ERROR "the policy changed a probe's answer")
endif()
add_library(inner STATIC two.c)
set_target_properties(inner PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(parts SHARED one.c)
target_link_libraries(parts PRIVATE inner)
add_executable(main main.c)
target_link_libraries(main parts)
add_executable(tool tool.c)
EOF
sed -i 's/"two.c.o"/"libinner.a:two.*"/' policy.json
LDFLAGS="--ld-path=$BUILD/bin/cloison-ld ${FLAGS#* }" CC=clang cmake -B made
MAKEFLAGS='' cmake --build made
check_project made made/libparts.so made/main
