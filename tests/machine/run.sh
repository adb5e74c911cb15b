#!/bin/bash
# `cloison run` starts a pure-capability program with its options, or says why it cannot.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

policy=$ROOT/examples/cheri/policy.json
for target in riscv morello; do
    demo=$BUILD/examples/cheri/$target/demo
    cloison run --stats stats.json --trace trace "$demo" >expected
    grep -q 'is signed' expected
    [[ $(jq .transitions stats.json) == $(wc -l <trace) ]]
    [[ $(jq '.edges[] | select(.callee == "libtext.so:checksum") | .count' stats.json) == \
        $(grep -c '] \+libtext.so -> libtext.so:checksum: checksum$' trace) ]]

    PATH=${demo%/*}:$PATH cloison run --no-follow --heap quarantine demo | cmp - expected
    "$MACHINE" pack -o image "$demo"
    boot $target image | cmp - expected
    if [[ -n ${CHERI_QEMU:-} ]]; then
        cloison run --emulator "$CHERI_QEMU/${EMULATOR[$target]}" --stats qemu.json "$demo" |
            cmp - expected
        cmp stats.json qemu.json
    fi

    # A policy may come through a pipe, which can be read only once.
    expect_failure 'policy forbids' cloison run --policy <(cat "$policy") "$demo" import
    ((failure_status > 128))
    cloison run --audit --policy "$policy" "$demo" import 2>&1 | grep -c 'policy forbids' >/dev/null

    expect_status 125 'does not run' cloison run --emulator /bin/true "$demo"
    expect_status 126 'CHERI program' cloison learn -o learned.json "$demo"
    expect_status 125 'CHERI program' cloison gdb -- "$demo"
    expect_failure 'CHERI program' cloison run /usr/bin/env "$demo"
done

expect_status 125 'Morello has no colored' cloison run --heap colored "$demo"
demo=$BUILD/examples/cheri/riscv/demo
cloison run --heap colored "$demo" | cmp - expected
expect_status 125 'QEMU has no colored' cloison run --heap colored --emulator /bin/true "$demo"
CLOISON_HEAP_COLORS=5 expect_status 125 'must be a number' cloison run --heap colored "$demo"
expect_status 125 'not a Morello or CHERI-RISC-V' cloison run --emulator /bin/true /bin/true

cp -r "${demo%/*}" copy
expect_status 125 'would destroy it' cloison run --stats copy/libvault.so copy/demo
head -c 2000 "${demo%/*}/libvault.so" >copy/libvault.so
expect_status 125 'libvault.so: .*cut short' cloison run copy/demo
