# shellcheck shell=bash
# Compares a run under Cloison with a native one, and reads its --stats report.

# same_as_native COMMAND...: prints the same and ends the same under Cloison. It runs there twice:
# a plain run crosses by the quick path, and one that leaves its report in stats.json by the
# general path. Set in front of the call: ends_with (the exit status, if not 0) and run_with (more
# options for `cloison run`). UNDER_CLOISON tells the program which side it is on.
same_as_native() {
    local status=0 wanted=${ends_with:-0} counting run run_with=${run_with:-}
    UNDER_CLOISON=no "$@" >native.out 2>native.err || status=$?
    ((status == wanted)) || fail "natively, $* ends with $status, not $wanted: $(cat native.err)"
    rm -f stats.json
    [[ -z ${CONFINE_LIBRARIES:-} ]] || learn_confinement "$@"
    for counting in '' '--stats stats.json'; do
        status=0 run="cloison run $counting ${run_with:-} -- $*"
        # shellcheck disable=SC2086 # Lists of options.
        UNDER_CLOISON=yes cloison run $counting ${run_with:-} -- "$@" \
            >cloison.out 2>cloison.err || status=$?
        diff -au native.err cloison.err >&2 || fail "other messages, and status $status, from: $run"
        ((status == wanted)) || fail "status $status, not $wanted, from: $run"
        diff -au native.out cloison.out >&2 || fail "other output from: $run"
    done
}

# Has same_as_native run under what `cloison learn` makes of COMMAND, with every library confined.
learn_confinement() {
    rm -f learned.json
    UNDER_CLOISON=yes cloison learn -o learned.json -- "$@" >learn.out 2>learn.err || true
    check_json learned.json '[.compartments[].confined] | length > 0 and all'
    run_with+=' --policy learned.json'
}

# check_crossings STATS CROSSING...: a CROSSING is CALLER-CALLEE (at least one call),
# CALLER-CALLEE=COUNT or CALLER-CALLEE=LOW..HIGH, where either bound may be missing. Names are
# shortened: libone.so and main:one are "one", and [libc] is "libc". Between the test's own parts,
# a crossing that is not listed is an error: it means that some code ran in the wrong compartment.
check_crossings() {
    local faults
    faults=$(jq -r -f "$ROOT/tests/support/crossings.jq" "$1" --args "${@:2}") ||
        fail "$1 is not a report"
    [[ -z $faults ]] || fail "$faults"
}

# check_program CROSSING...: both checks, on ./main with the words of $arguments.
check_program() {
    # shellcheck disable=SC2086 # A list of arguments.
    same_as_native ./main ${arguments:-}
    check_crossings stats.json "$@"
}

# check_json FILE FILTER: the jq expression FILTER is true of FILE.
check_json() {
    [[ $(jq "$2" "$1") == true ]] || fail "$1 does not satisfy $2: $(head -c 2000 "$1")"
}

# set_stack_limit KIB: tests of depth need a known limit.
set_stack_limit() {
    need stack-limit "$1"
    ulimit -S -s "$1"
}

# run_gdb ARGUMENT...: leaves what gdb and its program print in gdb.out.
run_gdb() {
    gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-load off' "$@" >gdb.out 2>&1 ||
        fail "gdb failed: $(cat gdb.out)"
}

need_gdb() {
    need package gdb
    need ptrace
}

# expect_output TEXT COMMAND...: COMMAND succeeds, prints TEXT and has no messages.
expect_output() {
    "${@:2}" >command.out 2>command.err || fail "status $? from ${*:2}: $(cat command.err)"
    [[ ! -s command.err ]] || fail "messages from ${*:2}: $(cat command.err)"
    [[ $(<command.out) == "$1" ]] || fail "${*:2} prints '$(<command.out)', not '$1'"
}

# expect_refusal STATUS PATTERN COMMAND...: a message of Cloison's matches PATTERN, and the program
# does not get to print anything.
expect_refusal() {
    expect_status "$1" "^cloison: .*($2)" "${@:3}" >command.out
    [[ ! -s command.out ]] || fail "the program ran, and printed: $(cat command.out)"
}
