#!/bin/bash
# The heap's benchmark runs, and prints a row for each way.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" "$BUILD"/bench/{allocate,sqlite,leveldb,libretract.so}
"$ROOT/bench/heap" --build "$BUILD" --rounds 1 --scale 0.005 --no-valgrind \
    pair confined floor pause loop sqlite leveldb >table
[[ $(grep -Ec '^(glibc|no --heap|quarantine|colored)( +[0-9.,-]+){10}$' table) == 12 ]] ||
    fail "$(cat table)"
grep -Eq '^A colored malloc and free: [0-9]+ ns' table
grep -Eq '^(A confined malloc and free: [0-9]+ ns|Confinement is not measured)' table
grep -Eq '^Colored SQLite, against native with its system calls: [0-9.]+' table
grep -Eq '^The longest pause with .* quarantine: [0-9.]+ ms, in [1-9]' table
expect_status 2 "no benchmark called 'x'" "$ROOT/bench/heap" x
