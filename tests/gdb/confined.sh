#!/bin/bash
# With a confined library GDB stops where it does natively, and never for the runtime's own signals.
source "$(dirname "$0")/../lib.sh"

sources=confined
source "$HERE/gdb.sh"
need keys

cat >policy.json <<'POLICY'
{"compartments": {"libone.so": {"libraries": ["libone.so"], "confined": true}},
 "shares": [{"subject": "libone.so", "permissions": "r", "owner": "main", "regions": ["stack"], "frames": ["lend_local"]}],
 "syscalls": [{"subject": "libone.so", "allow": ["*"], "direct": true}]}
POLICY
policy=$PWD/policy.json

expect_no_signal() {
    ! grep 'received signal' gdb.out || fail "GDB stopped for a signal: $(cat gdb.out)"
}

check_running() {
    local steps=()
    for _ in {1..16}; do steps+=(step); done
    commands 'break calls' run "${steps[@]}" 'print one_count' 'print one_bump()' continue
    run_with="--policy $policy" same_in_plain_gdb ./main
    expect_no_signal
    commands 'break one_bump' 'tbreak one_handle' 'tbreak lend_local' run next finish continue finish \
        next continue next 'print sent' continue finish next step next step finish continue
    run_with="--policy $policy --heap quarantine" same_in_plain_gdb ./main
    expect_no_signal
}

check_programs_signals() {
    commands run 'print place' continue
    debug --policy "$policy" -- ./main crash
    expect_line '^Program received signal SIGSEGV'
    expect_line '^[$]1 = .* 0x0$'
    expect_line '^Program terminated with signal SIGSEGV'
    debug --policy "$policy" -- ./main handled
    expect_line '^[$]1 = .* 0x0$'
    expect_line '^seen in the handler$'

    commands 'handle SIGSEGV nostop noprint' run
    debug --policy "$policy" -- ./main handled
    expect_no_signal
}

check_reports() {
    commands 'break die' run continue 'print *place' 'print secret' backtrace
    debug --policy "$policy" -- ./main peek
    [[ $(grep -c '^Breakpoint 1[.0-9]*, ' gdb.out) == 1 ]] || fail "the runtime has stopped at die"
    expect_line '^Program received signal SIGABRT'
    expect_line '^[$]1 = 1234$'
    expect_frames one_peek signal one_peek main-one main

    # The call would end the process.
    expect_failure 'may-call-functions is off' cloison gdb "${GDB_OPTIONS[@]}" --policy "$policy" \
        -ex run -ex 'print one_bump()' -- ./main abort

    commands run 'print block != 0'
    debug --heap colored -- ./main freed
    expect_line 'use after free'
    expect_line '^[$]1 = 1$'
}

# check_core MODE FRAME...
check_core() {
    rm -f core*
    bash -c "ulimit -c unlimited && cloison run --policy $policy ./main $1; true" 2>/dev/null
    commands backtrace 'print secret'
    debug -c core* -- ./main
    sed -i -e '0,/^#0/{/^#0/d}' -e '/to "\[libc/d' gdb.out
    expect_frames "${@:2}"
    expect_line '^[$]1 = 1234$'
}

check_all() {
    check_running
    check_programs_signals
    check_reports
    need core-files
    check_core peek signal one_peek main-one main
    check_core crash signal one_peek main-one main
    check_core abort signal one_abort main-one main
}
ways=fixed each_way check_all
