#!/bin/bash
# --audit reports each distinct violation once and lets it pass, whatever the route or thread.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_audit() {
    local routes=(call call table dlsym thread hidden hidden main)
    restrict_one
    ./main "${routes[@]}" >native.out
    cloison run --audit --policy policy.json ./main "${routes[@]}" >audit.out 2>audit.err
    diff native.out audit.out
    grep 'policy forbids' audit.err >found
    [[ $(wc -l <found) == 3 ]] || fail "not three violations: $(cat audit.err)"
    grep -Eq "executing dlsym from $ONE" found
    grep -Eq "executing two_(secret|alias) from $ONE" found
}
sources=routes link_with=-rdynamic ways=$FEW_WAYS each_way check_audit
