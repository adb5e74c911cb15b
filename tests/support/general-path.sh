# shellcheck shell=bash
# Counts the calls that take the general path. --stats cannot, since it sends all of them there.

need_gdb

# general_calls COUNT OPTION...
general_calls() {
    gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory' \
        -iex 'set breakpoint pending on' -ex 'handle SIGSEGV SIGILL SIGSYS noprint' \
        -ex 'break crossing_enter' -ex 'ignore 1 1000000' -ex run -ex 'info breakpoints' \
        --args cloison run "${@:2}" -- ./main "$1" >gdb.out 2>&1
    grep -qx "$(./main "$1")" gdb.out || fail "another result: $(cat gdb.out)"
    grep -Eo 'already hit [0-9]+' gdb.out || fail "nothing was counted: $(cat gdb.out)"
}

# expect_no_general_path OPTION...: ./main COUNT takes it no more often for a higher count.
expect_no_general_path() {
    local few many
    few=$(general_calls 3 "$@")
    many=$(general_calls 30 "$@")
    [[ $few == "$many" ]] || fail "the general path was $few times, and then $many"
}
