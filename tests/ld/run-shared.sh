#!/bin/bash
# Shared inline code runs in its caller's compartment.
source "$(dirname "$0")/linker.sh"

for name in one two; do
    compile $name.cc -O0 <<<"int leaf(); inline int common() { return leaf(); }
        int $name() { return common(); }"
done
compile main.cc <<<'int one(), two(); int leaf() { return 0; } int main() { return one() + two() + two(); }'
by_file main one two
link main.o one.o two.o
same_as_native ./out
check_crossings stats.json main-one=1 main-two=2 one-main=1 two-main=2
