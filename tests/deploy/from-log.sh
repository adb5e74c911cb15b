#!/bin/bash
# `cloison learn --from-log` adds what an audit logged, and nothing that was enforced.
source "$(dirname "$0")/../lib.sh"
source "$HERE/deploy.sh"

jq '.paths = [{subject: "libone.so", permissions: "r", allow: []}]' none.json >policy.json
odd=$'a*\\x41\xff'
touch "$odd" other
run() {
    cloison run --policy policy.json --log log "$@"
}

run --audit ./main getppid open "$odd" >/dev/null 2>&1
expect_status 134 'getsid' run ./main getsid
cp log first.log
cloison learn --from-log log -o policy.json 2>messages
grep -q '1 report is left out: only what --audit' messages
expect_output $'done\ndone' run ./main getppid open "$odd"
expect_status 134 'getsid' run ./main getsid
expect_status 134 'reading the path' run ./main open other

echo "== the same again, and as people save it" >&2
cp policy.json before.json
cloison learn --from-log log -o policy.json
cmp policy.json before.json
{ printf '\xef\xbb\xbf' && sed 's/$/\r\n/' first.log && printf '{"version":1,"ti'; } |
    cloison learn --from-log /dev/stdin -o policy.json 2>messages
grep -q '/dev/stdin:[0-9]*: this line is cut short' messages
cmp policy.json before.json

echo "== one program's reports" >&2
cp main twin
cloison run --policy none.json --audit --log both.log sh -c './main getppid; ./twin getsid' >/dev/null 2>&1
cloison learn --policy none.json --from-log - --program twin -o twin.json <both.log
check_json twin.json '.syscalls[0].allow | index("getsid") and (index("getppid") | not)'
cloison learn --from-log /dev/null -o empty.json 2>messages
grep -q 'wrote .* it limits nothing' messages

echo "== from no policy at all" >&2
# same_as_learned STEP...
same_as_learned() {
    rm -f all.log logged.json learned.json
    cloison run --audit --log all.log ./main "$@"
    cloison learn --from-log all.log -o logged.json 2>logged.summary
    cloison learn -o learned.json ./main "$@" 2>learned.summary
    diff logged.json learned.json
    diff <(sed -n '$d; /a takeover/,$p' logged.summary) <(sed -n '$d; /a takeover/,$p' learned.summary)
}
# This library cannot be confined.
same_as_learned map-code
echo 'int late(const char *text) { return __builtin_puts(text); }' | gcc -shared -fPIC -xc -o late.so -
same_as_learned getppid load ./late.so
! has keys || check_json logged.json '.compartments | ."late.so".optional and (."libone.so".optional | not)'
expect_output 'done' cloison run --policy logged.json ./main getppid
expect_status 134 'getsid' cloison run --policy logged.json ./main getsid
if has keys; then
    echo "== a library that only \"unlisted\" confines is in the summary" >&2
    echo '{"unlisted": "confined"}' >unlisted.json
    cloison run --policy unlisted.json --audit --log unlisted.log ./main getsid >/dev/null 2>&1
    cloison learn --from-log unlisted.log -o unlisted.json 2>messages
    grep -q 'libone.so may call syscall' messages
    ! grep 'may start\|any file' messages || fail "its limits are overlooked"
fi

echo "== what is no log changes nothing" >&2
refused() {
    { cat first.log && echo "$2"; } >bad.log
    expect_refusal 125 "bad.log:$(wc -l <bad.log): .*$1" cloison learn --from-log bad.log -o policy.json
}
refused 'not a line of JSON' 'cloison: policy forbids'
refused 'not a line that' '{"acls": []}'
refused 'unpack a compressed log' $'\x1f\x8b'
refused 'not a line of JSON' "$(tr '\n' '\r' <first.log)"
refused 'only version' '{"version": 2}'
refused 'does not know' '{"version": 1, "action": "passed", "kind": "new", "subject": "a"}'
refused 'no "subject"' '{"version": 1, "action": "passed", "kind": "syscall", "name": "execve"}'
expect_refusal 125 'missing: cannot read the log: No such file' cloison learn --from-log missing -o policy.json
expect_refusal 125 'one word too many' cloison learn --from-log log -o policy.json ./main
cmp policy.json before.json
