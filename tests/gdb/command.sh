#!/bin/bash
# `cloison gdb` passes its options on, and says what is wrong with its input.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

expect_refusal 125 'no program' cloison gdb
expect_refusal 125 'no program' cloison gdb -q --
expect_refusal 125 '--policy needs a value' cloison gdb --policy
expect_refusal 125 'missing.json: No such file' cloison gdb --policy missing.json -- true
expect_refusal 127 'cannot run gdb' env PATH=/nonexistent "$BUILD/bin/cloison" gdb -- /bin/true
expect_failure '^cloison: there is no process' cloison gdb "${GDB_OPTIONS[@]}" \
    -ex 'info compartments'
expect_failure '^cloison: this process does not run under Cloison' cloison gdb "${GDB_OPTIONS[@]}" \
    -ex 'unset exec-wrapper' -ex starti -ex 'info trusted-stack' -- /bin/true

check_options() {
    # A breakpoint opens no way round an ACL, and a file's name reaches the shell as text.
    echo '{"acls": [{"subject": "libone.so", "permissions": "x", "symbols": ["two_call"]}]}' \
        >"it's \$a policy"
    commands 'break two_inner' run 'info compartments'
    debug --policy="it's \$a policy" --log log -- ./main
    grep -q 'forbids executing two_inner' log
    expect_line '^cloison: policy forbids executing two_inner from libone.so'
    expect_line ' libone.so +yes '

    # shellcheck disable=SC2016 # GDB's variables.
    expect_failure '^cloison: the debug structure at 0x[0-9a-f]+ is damaged' \
        cloison gdb "${GDB_OPTIONS[@]}" -ex 'break main' -ex run \
        -ex 'set variable ((long *)$gs_base)[1] = 8' -ex 'info trusted-stack' \
        -ex 'set variable ((short *)$gs_base)[1] = 999' -ex 'info compartments' \
        -ex 'set variable ((long *)&cloison_debug)[1] = 99' -ex 'info compartments' \
        -ex 'set variable ((long *)&cloison_debug)[0] = 0' -ex 'info compartments' -- ./main
    grep -q 'Trusted Stack is damaged: its top is 0x8$' failure.err
    grep -q 'Trusted Stack is damaged: no ID 999' failure.err
    grep -q 'has version 99, and this extension reads version 1' failure.err

    printf '%s\n' 'define hook-stop' 'echo own hook\n' end >own-hook
    commands 'break main' run
    capture gdb "${GDB_OPTIONS[@]}" -ix own-hook -ix "$BUILD/share/cloison/gdb/load.py" \
        -iex 'set exec-wrapper cloison run' -x commands -ex 'info compartments' ./main
    expect_line '^own hook$'
    expect_line '^\* 1 +main '
}
ways=lazy each_way check_options
