#!/bin/bash
# The heaps take addresses as they need them, so they fit under a limit and beside other mappings.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build address-space -Wl,--no-as-needed -l:libz.so.1
set_stack_limit 1024
echo '{"compartments": {"z": {"libraries": ["libz.so*"], "confined": true}}}' >policy.json

# Its gates and the next library's need room within 2 GiB.
for name in first second; do
    echo "char ${name}_bytes[3UL << 30]; int $name(long i) { return ++${name}_bytes[i]; }" |
        gcc -O1 -fPIC -shared -o "lib$name.so" -x c -
done
echo 'int first(long), second(long), puts(char *); int main() { puts(first(1) == second(2) ? "ok" : ""); }' |
    gcc -w -o large -x c - -x none ./libfirst.so -Wl,--no-as-needed -l:libz.so.1 ./libsecond.so

check() {
    expect_output ok "$@" ./address-space own
    (ulimit -v $((300 * 1024)) && expect_output ok "$@" ./address-space inherited)
    CLOISON_HEAP_COLORS=2048 expect_output ok "$@" ./address-space neighbours
    if ./large >/dev/null 2>&1; then
        expect_output ok "$@" ./large
    fi
}
check quarantine
check colored
if has keys; then
    check quarantine --policy policy.json
fi

# Colors take a page of addresses each, and leave half of a limit to the program.
build many-blocks
(ulimit -v 200000 && expect_status $ABORTED 'raise ulimit -v; .* fall back to quarantine' \
    colored ./many-blocks 60000 use >out)
[[ $(<out) == ok ]] || fail "the blocks did not fit"
