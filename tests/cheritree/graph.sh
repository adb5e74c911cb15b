#!/bin/bash
# A known graph gives exactly the expected intervals, and --why names the variables along a path.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

check_graph() {
    reach --at one_visit --why secret --why unreachable --why settings --why in_thread -- ./main
    same_as_expected
    expect_frames lend_frame
    expect_text reach.out 'the end' conservative 'Hardware lets it touch' \
        'The shortest path to secret has 3 pointers' '1. request (register rdi of one_visit)' \
        '2. request->session = ' '3. request->session->keys[2] = ' 'the variable secret (' \
        'a block of 32 bytes from ' '(reach.h:' 'No path leads to unreachable' \
        'request->ring->value.pointer = ' 'the thread-local variable in_thread'
    check_json reach.json '(.from | test("one")) and (.why[:3] | map(.path | length)) == [3, 0, 3]'
    check_json reach.json '[.intervals[] | select(.name | startswith("its own")) | .kind] | unique
        == ["code", "data", "stack"]'
}
link_with+=' -rdynamic' ways='lazy fixed clang split split-library' each_way check_graph

cd lazy || exit
echo '== blocks in slabs' >&2
reach --heap quarantine --at one_visit -- ./main
same_as_expected

echo '== from a compartment that is waiting for its call to return' >&2
reach --at one_visit --from main --why unreachable -- ./main
check_json reach.json '.from == "main" and .why[0].reachable and (.why[0].path | length) == 1'
grep -q ' rw main heap$' <(grep -Fvxf expected found) || fail "main's other blocks are missing"

echo '== without debug information or symbols' >&2
strip --strip-debug main libone.so
reach --at one_visit --why secret -- ./main
same_as_expected
expect_text reach.out '1. register rdi of one_visit' '2. the word at offset 8 of that block'
strip main
cheritree --at main ./main | grep -c 'What main can reach at main'
reach --at one_visit -- ./main
if grep ' heap$' expected | grep -Fvxf found; then
    fail "stripping has hidden those blocks"
fi
