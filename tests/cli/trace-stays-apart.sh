#!/bin/bash
# The trace never lands in the program's own pipes or over its files, and cannot end the program.
source "$(dirname "$0")/../lib.sh"

echo earlier >log
# shellcheck disable=SC2016 # For the inner shell.
cloison run --trace /dev/stderr -- sh -c 'echo "$(/bin/echo hi 2>&1)"' >out 2>>log
[[ $(<out) == hi ]] || fail "the child's pipe got: $(head -3 out)"
[[ $(head -1 log) == earlier ]] || fail "the log was emptied"
grep -q 'echo -> \[libc\]' log || fail "the child was not traced"

(ulimit -f 1 && cloison run --trace small -- sort /dev/null 2>messages) || fail "the program died"
grep -q 'the trace of process [0-9]* stops here' messages || fail "$(<messages)"

cp /bin/true program
expect_status 125 'named twice' cloison run --trace ./program ./program
cmp /bin/true program
