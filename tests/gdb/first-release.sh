#!/bin/bash
# The debug structure and a plan's rows, as the first release wrote them, read the same today.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

grep -v '^#' "$HERE/first-release.words" >words

# CheriTree reads the structure through the C header, so each member must be where it was.
{
    echo '#include "formats/debug.h"'
    awk '{ print "_Static_assert(offsetof(struct debug, " $1 ") == " 8 * (NR - 1) ", \"moved\");" }' words
    echo "const uint64_t recorded[] = {$(awk '{ printf "%s, ", $2 }' words)};"
    echo 'int main(void) { return 0; }'
} >recorded.c
cc -I"$ROOT" -o recorded recorded.c

# GDB reads it with no debug information, through the module that the build generates.
cat >check.py <<EOF
import sys
sys.dont_write_bytecode = True
sys.path.insert(0, "$BUILD/share/cloison/gdb")
from cloison_formats import Field, PlanDetour, PlanGate, PlanMove, PlanTable
from cloison_gdb.layout import read_layout

words = {name.replace(".", "_"): int(word, 16) for name, word in map(str.split, open("words"))}
members = vars(read_layout(int(gdb.parse_and_eval("(long) &recorded"))))
assert len(members) > 50
for name, value in members.items():
    word = value.size << 32 | value.offset if isinstance(value, Field) else value
    assert word == words.get(name, 0), name  # A later member reads as 0.

row = bytes.fromhex("01000000 02000080 03000000 04000000")
assert (PlanGate.SIZE, vars(PlanGate(row))) == (16, {"stub": 0x80000002})
assert (PlanMove.SIZE, vars(PlanMove(row))) == (8, {"stub": 1, "address": 2})
assert (PlanDetour.SIZE, vars(PlanDetour(row))) == (8, {"address": 1, "stub": 0x80000002})
assert (PlanTable.SIZE, vars(PlanTable(row))) == (8, {"offset": 1, "count": 0x80000002})
print("all read the same")
EOF
capture gdb "${GDB_OPTIONS[@]}" -x check.py ./recorded
expect_line '^all read the same$'
