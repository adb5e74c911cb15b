#!/bin/bash
# cheritree reports exactly what a compartment's tagged capabilities reach.
source "$(dirname "$0")/../lib.sh"

# blocks EXPECTED OPTION...: the size and permissions of each block that is reached.
blocks() {
    cheritree --kill --json report.json "${@:2}" ./main >summary
    local start end permissions found
    found=$(jq -r '.intervals[] | select(.kind == "heap") | "\(.start) \(.end) \(.permissions)"' report.json |
        while read -r start end permissions; do echo "$((end - start))$permissions"; done | sort | xargs)
    [[ $found == "$1" ]] || fail "${*:2} reaches '$found', not '$1'"
}

for target in morello riscv; do
    bits=(-DLOAD_CAPABILITY=0x10 -DMUTABLE_LOAD=0)
    [[ $target == riscv ]] || bits=(-DLOAD_CAPABILITY=0x4000 -DMUTABLE_LOAD=0x40)
    "$ROOT/purecap/toolchain/link" $target libvisit.so -DIN_LIBRARY "$HERE/reach.S"
    "$ROOT/purecap/toolchain/link" $target main "${bits[@]}" "$HERE/reach.S" libvisit.so

    # A freed block stays in reach until a sweep. An address without a tag reaches nothing.
    blocks '24rw 48rw 64rw' --at visit --why main --svg report.svg --html report.html
    jq -e '.exact and .from == "libvisit.so" and .hardware.reachable_bytes == .reachable_bytes' report.json
    jq -e '[.intervals[] | select(.owner != "libvisit.so" and .kind != "heap") | .permissions] == ["x"]' report.json
    grep -F 'register c' summary
    grep -q 'a freed block of main' report.html
    # No capability leads to the loader's copy of the program's file.
    expect_status 1 'over budget: by the hardware' cheritree --at visit --kill --hardware-budget 1 ./main >summary
    cheritree --at visit --kill --find "$(printf '\x7fELF')" --json found.json ./main >summary || true
    jq -e 'any(.find[0].copies[]; .state == "runtime" and .hardware_permissions == "") and
        all(.find[0].copies[]; .permissions == .hardware_permissions)' found.json
    cp report.json before.json
    blocks 64rw --at visit --hit 2
    expect_status 1 'writable bytes grew by 72|reachable bytes grew by 72' \
        cheritree --diff report.json before.json --budget 0
    [[ $target == riscv ]] || blocks '24r 48r 64rw' --at visit --hit 3

    # A compartment that waits, in a call or under a signal handler, has its registers still.
    blocks '24rw 40rw 48rw 64rw' --at visit --from main
    blocks '24rw 40rw 48rw 64rw' --at on_alarm --from main
    blocks '' --at on_alarm

    echo '{"acls": [{"subject": "main", "permissions": "rx", "symbols": ["*"]}]}' >policy.json
    cheritree --at visit --kill --from main --why counter ./main | grep -F 'variable counter (libvisit.so, rw, 8 B)'
    cheritree --policy policy.json --at visit --kill --from main --why counter ./main |
        grep -F 'variable counter (libvisit.so, r, 8 B)'
done

blocks '48rw 64rw' --heap colored --at visit
cheritree --at libvisit:visit ./main >summary && fail 'the status is not that of the program'
(($? == 3))
expect_status 125 'no function of that name' cheritree --at vist ./main
expect_status 125 'called only 3 times' cheritree --at visit --hit 4 ./main
expect_status 125 'no such compartment' cheritree --at visit --from '[loader]' ./main
expect_status 125 'built-in machine' cheritree --emulator /bin/true --at visit ./main
