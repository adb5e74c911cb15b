#!/bin/bash
# An ACL holds where crossings share one stack, although the quick path tells callers apart by theirs.
source "$(dirname "$0")/../lib.sh"

build_way lazy
echo '{"acls": [{"subject": "libone.so", "permissions": "x", "symbols": ["@memory"]}]}' >acl.json
expect_status 134 'forbids executing two_add from libone.so' cloison run --policy acl.json ./main
