#!/bin/bash
# None of a program's code runs, wherever it is put.
source "$(dirname "$0")/inspect.sh"

cat >trip.c <<'EOF'
/* A resolver runs too early to call creat. */
__attribute__((constructor)) static void trip()
{
    long number = 85;
    asm volatile("syscall" : "+a"(number) : "D"("tripped"), "S"(0600) : "rcx", "r11");
}
static void *resolve() { trip(); return trip; }
void chosen() __attribute__((ifunc("resolve")));
void (*pointer)() = chosen;
unsigned la_version(unsigned version) { return version; }
EOF
library libtrip.so <trip.c
echo 'int main() { return creat("tripped", 0600) < 0; }' >main.c
program main -ltrip -Wl,-z,now <main.c
cloison check ./main
cloison graph ./main

program audited "-Wl,--audit=$PWD/libtrip.so" <main.c
expect_status 125 '^cloison: ./audited: .*audit module' cloison check ./audited
program audited "-Wl,--depaudit=$PWD/libtrip.so" <main.c
expect_status 125 '^cloison: ./audited: .*audit module' cloison graph ./audited

cc -static -w -std=gnu89 -o loader main.c
program foreign "-Wl,--dynamic-linker=$PWD/loader" <main.c
expect_status 125 "^cloison: ./foreign: .*its loader is $PWD/loader" cloison check ./foreign

# A program may bring its own copy of a library that the checker uses too.
mkdir bundled
library bundled/libcjson.so.1 <trip.c
cloison=$(command -v cloison)
LD_LIBRARY_PATH=bundled "$cloison" check ./main
LD_PRELOAD=$PWD/libtrip.so "$cloison" check ./main
LD_AUDIT=$PWD/libtrip.so "$cloison" check ./main

[[ ! -e tripped ]] || fail "some of the program's code ran"
./main
[[ -e tripped ]] || fail "the program leaves no trace even when it does run"
