#!/bin/bash
# An exception passes between compartments, and a cold part stays with its function.
source "$(dirname "$0")/linker.sh"

cat >thrower.cc <<'EOF'
#include <stdexcept>
extern "C" void thrower(int x) { if (x) throw std::runtime_error("thrown"); }
EOF
cat >main.cc <<'EOF'
#include <cstdio>
#include <stdexcept>
extern "C" void thrower(int);
struct Noisy { ~Noisy() { std::printf("unwound "); } };
extern "C" __attribute__((noinline)) void middle(int x) { Noisy noisy; thrower(x); }
int main(int argc, char **)
{
    try {
        middle(argc);
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
}
EOF
policy '{"compartments": {"t": {"files": ["thrower.o"]}, "m": {"symbols": ["middle"]}}}'
for driver in clang++ g++; do
    $driver -O2 -fPIC -ffunction-sections -c thrower.cc main.cc
    link main.o thrower.o -Wl,--no-compartment-inference,--gc-sections
    prints 'unwound thrown' ./out
done
owns t thrower thrower.cold
owns m middle middle.cold
owns default main main.cold
lacks 'function .*\.cold .*'
