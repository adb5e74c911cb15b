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
expect_allowed jq -n '0 | todate'
echo 'def f: 1;' >module.jq
expect_violation '.* from libjq' jq -n -L "$PWD" 'include "module"; f'
