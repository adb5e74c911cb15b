#!/bin/bash
# A policy with a mistake, or one that gives a library to two compartments, stops the run before the
# program starts. One saved with a byte-order mark and CRLF is enforced as usual.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

sources=routes build_way lazy
policy $'{\n  "acl": []}'
expect_refusal 125 'policy.json:2:3: .*acls' cloison run --policy policy.json ./main call
: >policy.json
expect_refusal 125 policy.json:1:1 cloison run --policy policy.json ./main call
policy '{"compartments": {"a": {"libraries": ["libo*"]}, "b": {"libraries": ["*ne.so"]}}}'
expect_refusal 125 'assigned to compartment a and b' cloison run --policy policy.json ./main call

restrict_one
expect_status 134 'policy forbids' cloison run --policy <(cat policy.json) ./main call
sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' policy.json
expect_violation 'executing two_(secret|alias)' ./main call
