#!/bin/bash
# libraries makes one compartment of several objects, chosen by soname, file name or path: it has
# the declared name and one stack, and calls inside it neither cross nor need a grant.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

# check_group MEMBERS STACKS CROSSING...: the group is called "one".
check_group() {
    policy "{\"compartments\": {\"one\": {$1}},
             \"acls\": [{\"subject\": \"one\", \"permissions\": \"x\",
                         \"compartments\": [\"main\", \"[libc]\", \"libtwo.so\"]}]}"
    expect_output "$2" cloison run --policy policy.json ./main
    expect_output "$2" cloison run --policy policy.json --stats stats.json ./main
    check_crossings stats.json "${@:3}"
    check_json stats.json '[.compartments[].name] | index("one") and (index("libone.so") | not)'
}
check_groups() {
    check_group '"libraries": ["libone.so", "libtwo.so"]' 'apart shared' main-one=3 one-main=1
    check_group "\"libraries\": [\"$PWD/lib*\"]" 'apart shared' main-one=3 one-main=1
    check_group '"libraries": ["libone.*", "main"]' 'shared apart' one-two=2 two-one=1
    check_group '"dependents": ["libtwo.so"]' 'shared apart' one-two=2 two-one=1
}
ways=$SEPARATE_WAYS each_way check_groups
