#!/bin/bash
# Threads, children and executed programs add whole lines to one trace, and a program that takes
# over every descriptor gets none of them.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

# check_callers COUNTS ARGUMENT...: how often each thread calls through_both.
check_callers() {
    local counts
    cloison run --trace trace.txt ./main "${@:2}" >out
    ! grep -Ev '^\[[0-9]+/[0-9]+\] +[^ ]+ -> [^ ]+: [^ ]+$' trace.txt || fail "a line is torn"
    counts=$(awk '/: through_both$/ { n[$1]++ } END { for (t in n) print n[t] }' trace.txt | sort -n)
    [[ ${counts//$'\n'/ } == "$1" ]] || fail "after ${*:2}, the counts are $counts, not $1"
}
build_sample
check_callers '2 3' thread
check_callers '3 100' fork
check_callers 6 exec ./main
check_callers 4 close
[[ ! -s own-file ]] || fail "the trace went to a file of the program's"

cloison run --trace /dev/stderr ./main 2>&1 >out | grep -c ': through_both$' >count
[[ $(<count) == 3 ]] || fail "a trace cannot go to a pipe"
