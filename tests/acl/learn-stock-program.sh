#!/bin/bash
# A policy that is learned from one input of a stock program holds on another.
source "$(dirname "$0")/../lib.sh"
source "$HERE/acl.sh"
need syscall-dispatch
seq 1000 >small
seq 300000 >large
cloison learn -o policy.json -- jq -s 'add' small >sum
check_json policy.json 'any(.acls[]; .subject == "libjq.so.1") and any(.syscalls[]; .subject == "libjq.so.1")'
expect_allowed jq -s 'add' large
expect_violation 'executing .* from libjq' jq -n 'env.HOME | test("x"), (now | todate)'
