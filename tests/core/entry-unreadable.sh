#!/bin/bash
# A function that starts with an instruction of APX gets a gate, to which that instruction is moved
# whole. One that cannot be read at all is left as it is, and so is the code of a Go plugin: such a
# library runs, unless the policy needs that gate. Nothing is patched on the strength of a misreading.
source "$(dirname "$0")/../lib.sh"

check() {
    check_program main-one=1
    echo '{"acls": [{"subject": "main", "permissions": "x", "symbols": ["*"]}]}' >acls.json
    echo '{"syscalls": [{"subject": "libone.so", "allow": []}]}' >syscalls.json
    for policy in acls.json syscalls.json; do
        if [[ -z ${cause:-} ]]; then
            UNDER_CLOISON=yes expect_output '' cloison run --policy $policy -- ./main
        else
            expect_refusal 125 "libone.so: the policy cannot be enforced: .*$cause" \
                cloison run --policy $policy -- ./main
        fi
    done
}
ways=lazy each_way check
ways=lazy compile_with=-DUNKNOWN cause='cannot read' each_way check
ways=lazy compile_with=-DGO cause="Go's plugins" each_way check
