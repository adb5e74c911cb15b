#!/bin/bash
# With "on_denial": "fail", a denied system call returns EPERM and is reported once. Nothing else goes on.
source "$(dirname "$0")/../lib.sh"
source "$HERE/deploy.sh"

jq '.compartments.one = {libraries: ["libone.so"], on_denial: "fail"} | .syscalls[0].subject = "one"' none.json >fail.json
run() {
    cloison run --policy fail.json "$@"
}

# fails OUTPUT REPORTS ARGUMENT...
fails() {
    [[ $(run "${@:3}" 2>messages | xargs) == "$1" ]] || fail "not $1: ${*:3}"
    (($(grep -c 'policy forbids.*(it fails with EPERM)' messages) == $2)) || fail "not $2 reports: $(cat messages)"
}

fails 'EPERM EPERM EPERM' 2 --log log ./main getsid getsid getppid
check_log log 'map([.action, .name]) == [["failed", "getsid"], ["failed", "getppid"]]'
fails 'done' 0 --audit ./main getsid
expect_refusal 134 'getsid' cloison run --policy <(jq '.compartments.one.on_denial = "stop"' fail.json) ./main getsid
expect_refusal 134 'getsid' cloison run --policy <(jq '.compartments.one.libraries = ["libtwo.so"]' fail.json) \
    --policy none.json ./main getsid

echo "== calls that cannot fail in that way" >&2
expect_refusal 134 'exit_group' run ./main exit
fails 'ENOMEM done' 1 ./main grow-library grow-program

echo "== paths" >&2
touch allowed secret
jq '.syscalls[0].allow = ["*"] | .paths = [{subject: "one", permissions: "r", allow: ["*/allowed"]}]' fail.json >paths.json
cp paths.json fail.json
fails 'done EPERM EPERM' 1 ./main open allowed open secret open secret
rm log
run --log log ./main open-many 3000 2>/dev/null
check_log log 'length == 1025 and .[-1].similar == 2048'

echo "== functions, and the policy's reader" >&2
expect_refusal 134 'forbids executing' run --policy <(echo '{"acls": [{"subject": "one", "permissions": "", "symbols": ["*"]}]}') ./main getsid
echo '{"compartments": {"one": {"on_denial": "ignore"}}}' >bad.json
expect_status 1 'bad.json:1:40: .*"stop" or "fail"' cloison check --policy bad.json
cloison learn -o fail.json ./main getsid
check_json fail.json '.compartments.one.on_denial == "fail"'

has keys || exit 0
echo "== confined" >&2
echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true, "on_denial": "fail"}}}' >fail.json
fails 'EPERM EPERM EPERM' 3 ./main free-key map-code open /proc/self/mem
expect_refusal 134 'forbids reading the data' run ./main write-variable
expect_refusal 134 'forbids reading the' run ./main open-variable
