#!/bin/bash
# The manual's lists of system calls are true: the runtime's source names no other, each mode runs
# with no other, and code that jumps into the runtime gets only the admitted ones past a filter.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

# listed COLUMNS ROW...: the calls in those cells of the manual's table.
listed() {
    local rows
    rows=$(IFS='|' && echo "${*:2}")
    sed -n '/^## System calls/,/^## /p' "$ROOT/docs/sandboxes.md" | grep -E "^\| ($rows) \|" |
        cut -d '|' -f "$1" | grep -Po '\x60\K[a-z][a-z0-9_]*(?=\x60)' | sort -u
}
ADMITTED=3 BOTH=3,4

# only_listed FILE WHAT: standard input has no call that FILE lacks.
only_listed() {
    local others
    others=$(sort -u | comm -23 - "$1" | xargs)
    [[ -z $others ]] || fail "docs/sandboxes.md does not list $2: $others"
}

listed $BOTH '[^|]*' >all
listed $ADMITTED '[^|]*' >admitted
(cd "$ROOT" && grep -rEho '\bsys\([a-z0-9_]+,?' --include='*.[ch]' --exclude-dir=purecap \
    base launch libc-hooks rtld trampolines) | sed 's/sys(//; s/,//' | grep -vx name |
    only_listed all "calls that the runtime makes"
sed -En 's/^ *CALL\(([^,]*), ([a-z0-9_]+)[,)].*/\2/p' "$ROOT/libc-hooks/own_calls.c" |
    cat - <(printf '%s\n' rt_sigreturn restart_syscall) | sort -u | diff - admitted

build_unit
link_with=-lseccomp build_way lazy
mv main prober
sources=own-filter link_with=-lseccomp build_way lazy
export CLOISON_CACHE=$PWD/cache
cloison prepare ./main ./prober

for mode in "${MODES[@]}"; do
    use_mode "$mode" libone.so
    rows=('Every run' 'Loading a library' 'Executing a program')
    [[ $mode == default ]] || rows+=('Either heap')
    [[ $mode != confined ]] || rows+=('A policy' 'Protection keys, which also bring a heap')
    listed $ADMITTED "${rows[@]}" >admitted
    # With keys no instruction is exempt, so the program cannot make a marked call (keys/jumps).
    if [[ $mode != confined ]]; then
        # shellcheck disable=SC2086 # A list of options.
        "$UNIT" inert -- cloison run $run_with ./prober >passed
        grep -qx munmap passed
        only_listed admitted "as admitted in this mode" <passed
    fi

    # The program itself needs only what any does to start.
    calls=$(listed $BOTH "${rows[@]}" 'Starting any program')
    [[ $mode != confined ]] || calls+=" $(listed $BOTH 'Running the helper')"
    # shellcheck disable=SC2086 # A list of options.
    expect_output ok "$UNIT" "only=$calls" -- cloison run $run_with ./main - inherited
done

calls=$(listed $BOTH 'Every run' 'Loading a library' 'Executing a program' 'Starting any program' \
    'Running the helper' '.--stats.' '.--trace.' '.--log., .learn.')
CLOISON_CACHE=$PWD/cold expect_output ok "$UNIT" "only=$calls" -- \
    cloison run --stats stats.json --trace trace --log log ./main - inherited
check_crossings stats.json main-one main-two two-main
