#!/bin/bash
# A library whose unwind table has been cut out, with the table's index left behind, still crosses.
source "$(dirname "$0")/../lib.sh"

echo 'int twice(int value) { return 2 * value; }' >library.c
echo 'int twice(int); int main(void) { return twice(21) != 42; }' >main.c
gcc -O2 -shared -fPIC -o libone.so library.c
gcc -O2 -o main main.c -L. -lone -Wl,-rpath,"$PWD"
objcopy -R .eh_frame libone.so
readelf -lW libone.so >segments
grep -q GNU_EH_FRAME segments

cloison run --stats stats.json -- ./main
check_crossings stats.json main-one
