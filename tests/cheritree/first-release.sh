#!/bin/bash
# Reports and core files of version 1 open whole, and what a core file lacks is not called absent.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

echo '== a report that release 0.1.0 wrote' >&2
old=$HERE/first-release.json
jq 'del(.intervals[0], .hardware.intervals[0])' "$old" >less.json
cheritree --diff "$old" less.json >out
for total in "$(jq .reachable_bytes "$old") .* -16" "$(jq .hardware.reachable_bytes "$old") .* -4096"; do
    grep -Eq "^ *$total +in all$" out || fail "$(cat out)"
done

need core-files
build_way lazy

dump() {
    rm -f core*
    bash -c 'ulimit -c unlimited && cloison run --heap colored "$@" ./main; true' - "$@" 2>/dev/null
    mv core* dumped
}

# Cuts the debug structure to the size that it had then, and spoils the members added since.
# gdb/first-release.sh holds the others in their places.
make_old() {
    python3 - "$ROOT/tests/gdb/first-release.words" <<'EOF'
import mmap, struct, sys
words = [int(line.split()[1], 16) for line in open(sys.argv[1]) if line[0] != "#"]
with open("dumped", "r+b") as file, mmap.mmap(file.fileno(), 0) as core:
    head = struct.pack("2Q", *words[:2])
    at = core.find(head, 0)
    assert at > 0
    while at > 0:
        size, = struct.unpack_from("Q", core, at + len(head))
        if words[2] < size < 4096:
            struct.pack_into("Q", core, at + len(head), words[2])
            core[at + words[2]:at + size] = b"\xff" * (size - words[2])
        at = core.find(head, at + 1)
EOF
}

look() {
    cheritree --core dumped --json "$1" "${@:2}" >out 2>err
}

echo '== memory that was not dumped' >&2
dump
look reach.json --find undumped-key
expect_text out 'No copy of the secret is in the memory that could be searched'

echo '== a core file with the first debug structure' >&2
look new.json --why main
make_old
look old.json --why main
cmp new.json old.json
cheritree --diff "$old" old.json >out
expect_text out 'in whole pages'
cloison gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory' \
    -ex backtrace -c dumped -- ./main >out 2>&1
expect_text out 'from "main" (ID: 1) to "libone.so"'

need keys
echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}}' >policy.json
dump --policy policy.json
make_old
look old.json --from one --find abcde-secret
expect_text err 'release 0.1.0 left out of this core file'
expect_text out 'one cannot read the secret' 'That holds only for the copies found'
