#!/bin/bash
# The reader refuses a table with any part out of place.
source "$(dirname "$0")/linker.sh"

make_program
policy '{"compartments": {"one": {"files": ["one.o", "absent.o"]}, "two": {"files": ["two.o"]}}}'
link main.o one.o two.o
# The descriptor follows the note's 12-byte header and its owner's name.
table=$((0x$(objdump -h out | awk '$2 == ".note.cloison" { print $6 }') + 20))

word_at() {
    od -An -tu4 -j $((table + $1)) -N 4 out
}

# damage OFFSET MESSAGE
damage() {
    cp out damaged
    printf '\x77\x77\x77\x77' | dd of=damaged bs=1 seek=$((table + $1)) conv=notrunc status=none
    expect_failure "$2" "$DUMP" damaged
}

damage -16 'cut short'
damage 0 'a version that this Cloison does not know'
for offset in 4 8 12 16 20 24 28 32 36 40 44 48 52; do
    damage $offset 'out of bounds'
done
damage "$(word_at 8)" 'bad compartment name'
damage "$(word_at 16)" 'bad address range'
damage "$(word_at 24) + 16" 'bad function'
damage "$(word_at 32)" 'bad reference'
damage "$(word_at 48)" 'bad pattern'
