#!/bin/bash
# A live process, GDB and core files give the known graph too, and the process is left as it was.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

sources=graph link_with+=' -rdynamic' build_way lazy

state() {
    sed -n 's/^State:.\(.\).*/\1/p' "/proc/$pid/status"
}

await_state() {
    for _ in {1..600}; do
        [[ $(state) != "$1" ]] || return 0
        sleep 0.05
    done
    fail "the process is in state $(state), not $1"
}

check_graph() {
    same_as_expected
    expect_frames lend_frame
}

in_gdb() {
    cloison gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory' \
        -iex 'set breakpoint pending on' "$@" >gdb.out 2>&1 || fail "$(cat gdb.out)"
    python3 "$HERE/report.py" reach.json >found
    rm reach.json
    same_as_expected
}

mkfifo input
cloison run --heap colored -- ./main wait <input >main.out &
pid=$!
exec 3>input
await ready
await_state S

echo '== a live process' >&2
reach --pid $pid --from libone.so
check_graph
mv reach.json first.json
reach --pid $pid
check_json reach.json '.from == "main"'
thread=$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 ! -name $pid -printf %f)
reach --pid $pid --thread "$thread" --from libone.so --why "$(awk 'END { print $1 }' expected)"
expect_text reach.out "in thread $pid" 'lent, and the rest of the frame of lend_frame' \
    'neighbour (in the frame of lend_frame)'
expect_status 125 "^cheritree: --thread 1: process $pid has no such thread" \
    cheritree --pid $pid --thread 1

echo '== one that is stopped stays so' >&2
cloison run --heap colored -- sh -c 'kill -STOP $$' &
sleeper=$!
pid=$sleeper await_state T
cheritree --pid $sleeper >/dev/null
pid=$sleeper await_state T
kill -CONT $sleeper
wait $sleeper

echo '== nothing has changed' >&2
reach --pid $pid --from libone.so
cmp first.json reach.json
exec 3>&-
wait $pid || fail "the program ends with status $?"
expect_text main.out 'the end'

echo '== at a stop in GDB' >&2
in_gdb --heap colored -ex 'break one_visit' -ex run -ex 'cheritree --json reach.json --why secret' \
    -ex 'python import os; os.system(f"cheritree --pid {gdb.selected_inferior().pid}")' \
    -ex 'cheritree --from nobody' -ex continue -- ./main
expect_text gdb.out 'What libone.so can reach' 'request->session->keys[2]' 'the end' \
    'is tracing it; in' 'cheritree: --from nobody: there is no such compartment'

echo '== a core file' >&2
need core-files
bash -c 'ulimit -c unlimited && cloison run --heap colored ./main abort; true' 2>/dev/null
cores=(core*)
[[ -f ${cores[0]} ]] || fail "there is no core file"
reach --core "${cores[0]}" --from libone.so
check_graph
in_gdb -ex 'cheritree --from libone.so --json reach.json' -c "${cores[0]}" -- ./main

size=$(stat -c %s "${cores[0]}")
for length in 0 3 40 1000 20000 $((size / 2)) $((size - 1)); do
    rm -f short
    cp --sparse=always "${cores[0]}" short
    truncate -s $length short
    expect_status 125 "^cheritree: short: the core file is truncated: it has $length bytes" \
        cheritree --core short
done
mv libone.so libone.old
expect_status 125 'cannot read .*/libone.so, which it had loaded: No such file' \
    cheritree --core "${cores[0]}"
cp libtwo.so libone.so
expect_status 125 '/libone.so has changed since it was loaded' cheritree --core "${cores[0]}"
