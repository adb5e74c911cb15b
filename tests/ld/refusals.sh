#!/bin/bash
# What cannot be placed is refused, with the file and the cause.
source "$(dirname "$0")/linker.sh"

make_program
by_file one
for cc in gcc clang; do
    compile lto.c -flto <two.c
    rm -f liblto.a
    ar rcs liblto.a lto.o
    refused '^cloison-ld: error: lto.o holds LTO bitcode' main.o one.o lto.o
    refused '^cloison-ld: error: lto.o holds LTO bitcode' -shared one.o lto.o
done
refused 'liblto.a\(lto.o\) holds LTO bitcode' main.o one.o -Wl,--whole-archive,liblto.a,--no-whole-archive
cc=gcc
compile fat.c -flto -ffat-lto-objects <two.c
link main.o one.o fat.o
prints 42 ./out

refused '-r cannot be used with --compartment-policy' -r one.o
refused 'shuffle-sections.* cannot be used' -shared one.o '-Wl,--shuffle-sections=*=0'
refused 'unique cannot be used' -shared one.o -Wl,--unique
refused 'would be a static program' -static main.o one.o two.o
refused 'would be a static program' -static-pie main.o one.o two.o
refused '^ld.lld: error: undefined symbol: two' main.o one.o
head -c 300 two.o >cut.o
refused 'cut.o' main.o one.o cut.o
cc=clang compile arm.c --target=aarch64-linux-gnu <two.c
expect_status 1 'not a 64-bit x86-64 ELF file' cloison-ld -shared arm.o --compartment-policy=policy.json
expect_status 1 'needs a value' cloison-ld one.o --compartment-policy
expect_status 1 'needs --compartment-policy' cloison-ld one.o --no-default-compartment
CLOISON_LLD=no-such-lld refused 'cannot find no-such-lld' -shared one.o
TMPDIR=/no/such expect_status 1 'temporary folder in /no/such' \
    cloison-ld -shared one.o --compartment-policy=policy.json
