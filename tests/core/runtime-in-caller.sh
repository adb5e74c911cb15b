#!/bin/bash
# The C and C++ runtimes run in their caller, unless a policy or an option needs the crossing.
source "$(dirname "$0")/../lib.sh"

need ptrace

# expect OUTCOME FUNCTIONS [OPTION]...
expect() {
    local function
    for function in $2; do
        expect_output "$1 0" cloison run "${@:3}" -- ./main "$function"
    done
}

light='strtol pthread_mutex_lock exp list'
build_way lazy
expect stays "$light qsort rand new"
expect crosses one_add
expect crosses 'strtol new' --stats stats.json
check_crossings stats.json main-libc
expect stays "$light" --heap quarantine
expect crosses new --heap quarantine

echo '{"acls": [{"subject": "libone.so", "permissions": "rx", "symbols": ["*"]}]}' >acl.json
expect stays "$light" --policy acl.json
expect crosses 'qsort rand new' --policy acl.json
echo '{"acls": [{"subject": "libtwo.so", "permissions": "rx", "symbols": ["*"]}]}' >other.json
expect stays 'rand new' --policy other.json

echo '{"compartments": {"[libc]": {"boundary": true}}}' >libc.json
expect crosses 'strtol exp' --policy libc.json
expect crosses strtol --policy libc.json --policy acl.json
expect stays list --policy libc.json
echo '{"compartments": {"libstdc++.so.6": {"boundary": true}}}' >cxx.json
expect crosses list --policy cxx.json
expect stays rand --policy cxx.json
