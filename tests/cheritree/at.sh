#!/bin/bash
# --at stops at the call that --hit counts, wherever it is made, and the program then runs on.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

build_way lazy

# holds_block SIZE OPTION... PROGRAM...: the one block that it reaches has that size.
holds_block() {
    local start end
    reach "${@:2}"
    read -r start end _ < <(grep ' heap$' found)
    ((end - start == $1)) || fail "not the block of $1 bytes: $(cat found)"
    expect_text reach.out 'the end'
}

holds_block 1 --at one_visit ./main plain
holds_block 9 --at libone.so:one_visit --hit 9 -- ./main plain
holds_block 4 --at one_visit --hit 4 ./main fork
holds_block 5 --at one_visit --hit 5 sh -c 'true | cat; exec ./main plain'
holds_block 7 --at plugin_visit ./main plugin
reach --at never_exported ./main plain
expect_text reach.out 'What main can reach at never_exported'
# With no heap of Cloison's, the C library's gates sleep.
cheritree --heap none --at malloc ./main plain >asleep.out 2>&1
expect_text asleep.out 'can reach at malloc'

echo '== threads that are hitting it too are let go unharmed' >&2
for hit in 1 300 800; do
    reach --at one_visit --hit $hit ./main threads
    expect_text reach.out 'the end'
done

echo '== C++' >&2
reach --at shapes::Shape::draw --hit 2 ./main shape
expect_text reach.out 'this->corners._M_impl._M_start -> a block of 98760 bytes'
reach --at 'shapes::Shape::draw(int)' --why 'vtable for shapes::Shape' ./main shape
expect_text reach.out 'the variable vtable for shapes::Shape'

echo '== the exit status, and what is refused' >&2
status=0
cheritree --at one_visit ./main fail >out || status=$?
((status == 3)) || fail "status $status, not the program's"
cheritree --at one_visit --kill ./main fail >out
! grep -q 'the end' out || fail "--kill has let the program run on"
expect_status 125 '^cheritree: --hit 801: one_visit was called only 800 times; ./main ended with status 0' \
    cheritree --at one_visit --hit 801 ./main threads
expect_status 125 'it was never called; sh ended by SIGTERM' \
    cheritree --at mkfifo sh -c "kill -TERM \$PPID; while :; do :; done"
expect_status 125 '^cheritree: --at one_visit: it was never called' \
    cheritree --at one_visit ./main shape
expect_status 125 '^cheritree: --at one_vist: there is no function of that name in ./main' \
    cheritree --at one_vist ./main plain
expect_status 125 'there is no function of that name' cheritree --at libtwo:one_visit ./main plain
echo '{"acls": [{"subject": "main", "permissions": "x", "symbols": ["puts"]}]}' >policy.json
expect_status 125 'it was never called; ./main ended by SIGABRT' \
    cheritree --policy policy.json --at one_visit ./main plain
expect_text failure.err 'policy forbids'
