#!/bin/bash
# A learned policy allows what the runs needed and no more. Runs add up, in any order, to one text.
source "$(dirname "$0")/../lib.sh"
source "$HERE/acl.sh"
need syscall-dispatch
sources=syscalls build_way lazy

learn() {
    cloison learn -o "$1" "${@:3}" -- ./main "$2"
    rmdir reached*
}

learn policy.json wrapper
check_json policy.json '[.acls[].subject] | unique == ["libone.so", "libtwo.so"]'
check_json policy.json '.syscalls[] | select(.subject == "libone.so") | .allow | index("mkdir") and (index("execve") | not)'
cloison run --policy policy.json -- ./main wrapper && rmdir reached
expect_violation 'executing syscall from libone.so' ./main by-number
expect_violation 'the direct system call mkdir from libone.so' ./main direct

learn policy.json direct
learn other.json direct
learn other.json wrapper
learn other.json wrapper
cmp policy.json other.json
cloison run --policy policy.json -- ./main direct && rmdir reached

# A starting policy says who is learned, and keeps what it had.
echo '{"compartments": {"pair": {"libraries": ["lib[ot]*.so"], "comment": "a \"{b}\", c"}},
       "acls": [{"subject": "pair", "permissions": "x", "symbols": ["mk*"]}]}' >start.json
learn policy2.json wrapper --policy start.json
learn policy2.json wrapper --policy start.json
check_json policy2.json '.compartments.pair == {libraries: ["lib[ot]*.so"], comment: "a \"{b}\", c"}'
check_json policy2.json '.syscalls == null and (.acls[0].symbols | index("mk*") and (index("mkdir") | not))'
cloison run --policy policy2.json -- ./main wrapper && rmdir reached

# One policy can serve programs with different libraries, and whoever could read it still can.
cloison learn -o both.json -- xz --version
chmod 640 both.json
chown 1:1 both.json || true
access=$(stat -c '%u %g %a' both.json)
learn both.json wrapper
[[ $(stat -c '%u %g %a' both.json) == "$access" ]] || fail "the policy has changed hands"
expect_output '' sh -c 'cloison run --policy both.json -- xz --version 2>&1 >/dev/null'
expect_output '' sh -c 'cloison run --policy both.json -- ./main wrapper 2>&1 >/dev/null && rmdir reached'

# Nothing is lost or half written.
echo 'not a policy' >notes
expect_status 125 'notes:1:' cloison learn -o notes -- ./main wrapper
[[ $(<notes) == 'not a policy' && ! -e reached ]] || fail "the file or the program was touched"
expect_status 125 'cannot write the policy' cloison learn -o absent/policy.json -- ./main wrapper
expect_status 127 'cannot run' cloison learn -o never.json -- ./absent
[[ ! -e never.json ]] || fail "a policy was learned from no run"
# shellcheck disable=SC2016 # For the inner shell.
expect_status 143 'wrote' cloison learn -o killed.json -- sh -c './main wrapper; kill $PPID; exec sleep 60'
check_json killed.json '.acls | length > 0'
