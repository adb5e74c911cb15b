#!/bin/bash
# A confined library gains nothing by jumping to a change of rights, or to a system call of the runtime's.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

ulimit -c 0
build_way lazy
protect one confined
guarded >found 2>reports
! grep gained found || fail "a jump has gained rights"
read -r changes calls <found
((changes > 0 && changes <= 24 && calls > 100)) || fail "there are $changes changes of rights and $calls calls"
grep -q 'policy forbids a jump into the runtime from one' reports
grep -q 'policy forbids the system call madvise from one' reports

protect one caged
amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"]}] |
    .syscalls = [{subject: "one", allow: []}]'
IS_CAGED=yes guarded >found 2>reports
! grep gained found || fail "a jump has gained rights for a caged library"
grep -q 'policy forbids a jump into the runtime from one' reports
