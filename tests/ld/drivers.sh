#!/bin/bash
# clang and gcc both drive it, lld's own options and reports still work, and without a policy it is
# lld.
source "$(dirname "$0")/linker.sh"

make_program -fcf-protection
by_file one two
clang --ld-path=cloison-ld main.o one.o two.o -Wl,--compartment-policy=policy.json
read_table a.out
owns one one
PATH=$LINKER_FOLDER:$PATH link -fuse-ld=lld main.o one.o two.o
owns one one

link main.o one.o two.o -Wl,-Map=map,-y,two,--cref,-v,--dependency-file=out.d >log
prints 1 grep -c 'definition of two' log
grep -q '\.text\.one' map
[[ $(head -n 1 out.d) == out:* ]] || fail "out.d is not about out"
grep -q '^ policy.json' out.d
grep -q '^ two.o' out.d
! grep cloison-ld out.d || fail "out.d lists a temporary file"

link -shared -nostdlib one.o two.o
readelf -n out >notes
grep -q 'IBT, SHSTK' notes

cloison-ld -shared one.o -o ours
"${CLOISON_LLD:-ld.lld}" -shared one.o -o theirs
cmp ours theirs
cloison-ld --help >usage
grep -q -e --compartment-policy usage
grep -q 'supported targets: elf' usage
cloison-ld --version >version
grep -q '^cloison-ld [0-9]' version

mkdir -p moved/bin moved/libexec/cloison
cp "$BUILD/bin/cloison-ld" moved/bin
cp -a "$LINKER_FOLDER" moved/libexec/cloison
prints "$PWD/moved/libexec/cloison/linker" moved/bin/cloison-ld --print-dir
