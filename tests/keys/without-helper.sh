#!/bin/bash
# The helper words a report's rule. Without it the access is still reported and stopped, and an audit still has the rule.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

sources=trespass build_way lazy
mkdir tree
cp -aL "$BUILD"/{bin,lib,libexec} tree
protect one confined
without_helper() {
    cp "$BUILD/libexec/cloison/cloison-helper" tree/libexec/cloison
    tree/bin/cloison run "$@" --policy policy.json -- sh -c '/bin/rm tree/libexec/cloison/*helper; exec ./main main data read'
}
# These two fill the cache.
stopped 'reading the data' main data read
cloison run --policy policy.json -- sh -c '/bin/rm -f absent' 2>warm.err
expect_failure 'policy forbids reading the data of main from one$' without_helper >out
[[ ! -s out ]] || fail "the access was let pass"
without_helper --audit 2>audit.err
grep -q 'would let it pass' audit.err
