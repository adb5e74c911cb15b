#!/bin/bash
# The table survives every way of stripping, and the output is reproducible.
source "$(dirname "$0")/linker.sh"

make_program -g
by_file one two
link main.o one.o two.o -Wl,--build-id
grep -v '^symbol' table >wanted
embeds 'function two two entry'
mv out first
TMPDIR=$PWD link main.o one.o two.o -Wl,--build-id
cmp first out
! compgen -G 'cloison-ld.*' || fail "temporary files are left"

strip --strip-all --remove-section=.comment first -o stripped
# With no section headers: e_shoff, e_shnum and e_shstrndx are zero.
cp stripped bare
head -c 8 /dev/zero | dd of=bare bs=1 seek=40 conv=notrunc status=none
head -c 4 /dev/zero | dd of=bare bs=1 seek=60 conv=notrunc status=none
link main.o one.o two.o -Wl,--build-id,-x -s
for file in stripped bare out; do
    read_table $file
    diff wanted table
    prints 42 ./$file
done

# A cache keyed by the build ID must see a change of rules.
by_file one two -- '{"subject": "two", "permissions": "x", "symbols": ["a"]}'
link main.o one.o two.o -Wl,--build-id
before=$(readelf -n out | grep 'Build ID')
sed -i 's/"a"/"b"/' policy.json
link main.o one.o two.o -Wl,--build-id
[[ $(readelf -n out | grep 'Build ID') != "$before" ]] || fail "the build ID ignores the policy"
