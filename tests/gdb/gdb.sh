# shellcheck shell=bash
# What the tests of the GDB extension share.

need_gdb
# shellcheck disable=SC2034 # ways.sh reads them.
sources=${sources:-program} compile_with=-g

# Without the system's debug information, GDB starts sooner and steps over libc on every machine.
GDB_OPTIONS=(-nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory'
    -iex 'set breakpoint pending on' -iex 'set python print-stack full'
    -iex 'set print entry-values no')

# commands COMMAND...: writes the file of that name. GDB stops at its first error.
commands() {
    printf '%s\n' "$@" >commands
}

# capture COMMAND...: leaves the output of a successful session in gdb.out.
capture() {
    timeout --kill-after=1 60 "$@" >gdb.out 2>&1 || fail "status $? from $*: $(cat gdb.out)"
    ! grep -Eq 'Traceback|Python Exception|Error removing' gdb.out ||
        fail "$(cat gdb.out)"
}

# debug WORD...: runs the commands in `cloison gdb WORD...`.
debug() {
    capture "${cloison:-cloison}" gdb "${GDB_OPTIONS[@]}" -x commands "$@"
}

expect_line() {
    grep -Eq -- "$1" gdb.out || fail "no line matches '$1': $(cat gdb.out)"
}

# expect_frames FRAME...: the backtraces in gdb.out. A crossing is CALLER-CALLEE, in the short names
# of check_crossings. The frames of libc and the runtime are left out.
expect_frames() {
    local own='main|calls|innermost|crash|interrupt|in_[a-z]+|(one|two)_[a-z]+' found
    found=$(sed -En -e 's/^#[0-9]+ +(0x[0-9a-f]+ in )?//; T' \
        -e 's/"(main:|lib|\[)([a-z]+)(\.so|\])?"/"\2"/g' \
        -e 's/^<cross-compartment call>, from "(.*)" \(ID: [0-9]+\) to "(.*)" .*/\1-\2/p' \
        -e 's/^<(gate|signal) .*/\1/p' -e "s/^($own) \\(.*/\\1/p" gdb.out | xargs)
    [[ $found == "$*" ]] || fail "the frames are '$found', not '$*': $(cat gdb.out)"
}

# The stops, source lines and values of a session, without addresses.
transcript() {
    grep -E '^([0-9]+	|(Temporary b|B)reakpoint [0-9.]+,|Value returned|\$[0-9]|seen|	(br|stop))' \
        gdb.out | sed -E 's/0x[0-9a-f]+//g'
}

# same_in_plain_gdb WORD...: the commands give the transcript that they give without Cloison.
same_in_plain_gdb() {
    capture gdb "${GDB_OPTIONS[@]}" -x commands --args "$@"
    transcript >native.transcript
    grep -q . native.transcript || fail "nothing to compare: $(cat gdb.out)"
    # shellcheck disable=SC2086 # A list of options.
    debug ${run_with:-} -- "$@"
    transcript | diff -u native.transcript - >&2 || fail "another transcript: $(cat gdb.out)"
}

# stripped_copy FOLDER: an installation whose runtime has no symbol table.
stripped_copy() {
    mkdir "$1"
    cp -RP "$BUILD"/{bin,lib,libexec,share} "$1"
    strip "$1/lib/cloison/libcloison-rtld.so"
}
