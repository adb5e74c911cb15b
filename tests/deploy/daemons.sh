#!/bin/bash
# `cloison learn` follows the daemons that a program leaves, and runs with one output lose nothing.
source "$(dirname "$0")/../lib.sh"
source "$HERE/deploy.sh"

# allows POLICY STEP...
allows() {
    expect_output 'done' cloison run --policy "$1" ./main "${@:2}"
}

echo "== a daemon that ends by itself" >&2
cloison learn --policy none.json -o ends.json ./main daemon close await go getppid 2>messages &
await grep -q 'process [0-9]* (main) is still running, so learning goes on' messages
[[ ! -e ends.json ]]
touch go
wait $!
allows ends.json getppid

echo "== one that is stopped" >&2
cloison learn --policy none.json -o stopped.json ./main daemon close getsid touch ready await never 2>messages &
await test -e ready
await grep -q 'is still running' messages
daemon=$(grep -Po 'process \K[0-9]+' messages)
kill $!
wait $!
[[ ! -e /proc/$daemon ]]
allows stopped.json getsid

echo "== runs at once" >&2
rm go
for step in getppid getsid; do
    cloison learn --policy none.json -o both.json ./main $step touch $step await go >/dev/null 2>&1 &
    await test -e $step
done
# Each must wait for its turn to write.
exec {lock}<.
flock "$lock"
touch go
has_two_waiting() { (($(grep -c -- "-> FLOCK .*:$(stat -c %i .) " /proc/locks) == 2)); }
await has_two_waiting
flock -u "$lock"
wait
allows both.json getppid
allows both.json getsid

has keys || exit 0
echo "== a protection that a daemon may yet need is not called idle" >&2
echo '{"compartments": {"later": {"libraries": ["libelsewhere.so"], "confined": true}}}' >later.json
cloison run --policy later.json ./main daemon close await over touch gone 2>messages
touch over
await test -e gone
grep -q '"later" matched nothing so far' messages
