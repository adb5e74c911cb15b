#!/bin/bash
# A second run with other random names passes under the policy, and learning from it grants nothing more.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
build_way lazy

# check_names FIRST SECOND
check_names() {
    rm -f policy.json
    NAME=$1 cloison learn -o policy.json ./main >/dev/null
    NAME=$2 allowed
    NAME=other stopped "writing the path $PWD/other"
    cp policy.json first.json
    NAME=$2 cloison learn -o policy.json ./main >/dev/null
    diff first.json policy.json
}
check_names work-gOB-qRjxHshd_RaIfgB4 work-n_QwzzTgC27dCsWZP-X2
check_names work_af801e1f5baf2e9c work_74801e1f5baf2e9c
check_names work-list.1234 work-list.77
NAME=work-list.1 REMOVE=yes stopped 'executing two_remove'
