#!/bin/bash
# --log writes each report as a line of JSON, from many processes at once, and floods stay small.
source "$(dirname "$0")/../lib.sh"
source "$HERE/deploy.sh"

logged() {
    cloison run --policy none.json --log log "$@"
}

expect_output '' logged ./main
[[ ! -s log && $(stat -c %a log) == 600 ]]
expect_refusal 134 'policy forbids the system call getppid' logged ./main getppid
check_log log 'length == 1 and (.[0] | .version == 1 and .action == "stopped" and .kind == "syscall" and
    .subject == "libone.so" and .name == "getppid" and .program == "./main" and .pid > 0 and .count == 1 and
    (.time | fromdate > 0) and .message == "policy forbids the system call getppid from libone.so" and
    any(.details[]; startswith("chain of calls: ")))'

echo "== runs add up, and a daemon has no standard error" >&2
expect_status 134 '^$' sh -c 'cloison run --policy none.json --log log ./main close getsid || { echo >&2; exit 134; }'
logged --audit ./main daemon close getppid getsid touch finished
await test -e finished
check_log log 'map([.action, .name]) ==
    [["stopped", "getppid"], ["stopped", "getsid"], ["passed", "getppid"], ["passed", "getsid"]]'

echo "== the heap's reports, and refusals" >&2
rm log
expect_status 134 'double free' logged --heap quarantine ./main free-twice
check_log log 'length == 1 and (.[0] | .kind == "fault" and (.message | startswith("double free")) and
    any(.details[]; startswith("freed by")))'
echo '{"compartments": {"a": {"libraries": ["libone*"]}, "b": {"libraries": ["lib?ne.so"]}}}' >rivals.json
expect_refusal 125 'is assigned to' cloison run --policy rivals.json --log refusals ./main
check_log refusals 'length == 1 and .[0].action == "refused"'

echo "== names stay text" >&2
rm log
echo '{"paths": [{"subject": "libone.so", "permissions": "r", "allow": []}]}' >paths.json
odd=$'a"\n{"version":1}\\\xff'
touch "$odd"
cloison run --policy paths.json --audit --log log ./main open "$odd"
check_log log 'length == 1 and (.[0].name | endswith("/a\"\n{\"version\":1}\\x5c\\xff"))'

echo "== many processes and runs at once" >&2
rm log
for _ in 1 2 3 4; do
    logged --audit ./main workers 30 getppid getsid >/dev/null 2>&1 &
done
wait
check_log log 'length == 240 and (map(.pid) | unique | length) == 120'

echo "== floods" >&2
rm log
logged ./main workers 130 getppid 2>/dev/null
check_log log 'map(.count) == [range(1; 33), 64, 128]'
logged --audit ./main workers 130 getppid exec ./main getsid >/dev/null 2>&1
check_log log 'length == 3 * 34'

echo "== rotation, and a line that was cut short" >&2
printf '{"version":' >log
logged --audit ./main getppid touch first await second getsid >/dev/null 2>&1 &
await test -e first
mv log log.1
touch second
wait
check_log log 'map(.name) == ["getsid"]'
check_log <(tail -n +2 log.1) 'map(.name) == ["getppid"]'
logged --audit ./main touch third await fourth getsid >/dev/null 2>&1 &
await test -e third
ln -sf elsewhere log
touch fourth
wait
[[ ! -e elsewhere ]]

echo "== a full disk" >&2
head -c $((1024 * 256 - 20)) /dev/zero | tr '\0' '\n' >full
(ulimit -f 256 && expect_refusal 134 'the log cannot be written' cloison run --policy none.json --log full ./main getsid)
[[ $(tr -d '\n' <full) == '' ]]

echo "== the collector ends with the run" >&2
collector=$(cloison run --log other ./main exec ./main show-collector)
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }
await has_ended "$collector"
[[ $(cloison run --policy none.json --audit --log /dev/stdout ./main close getsid | jq -r .name) == getsid ]]

expect_refusal 125 'missing/log: cannot write the log: No such file' cloison run --log missing/log ./main getsid
expect_refusal 125 'named twice' cloison run --policy none.json --log none.json ./main getsid
expect_refusal 125 'named twice' cloison run --trace other --log other ./main getsid
