#!/bin/bash
# A malformed rule fails the link, with its place and JSON path.
source "$(dirname "$0")/linker.sh"

make_program
while read -r cause rule; do
    by_file one -- "$rule"
    refused "^cloison-ld: error: policy.json:1:[0-9]+: failed to parse compartmentalization policy" \
        -shared one.o
    errors 1 "$cause" '\(root\).acls\[0\]'
done <<'EOF'
missing.value {"permissions": "x", "symbols": ["f"]}
missing.value {"subject": "one", "symbols": ["f"]}
no.rule.objects {"subject": "one", "permissions": "x"}
invalid.permissions {"subject": "one", "permissions": "xq", "symbols": ["f"]}
both {"subject": "one", "permissions": "x", "symbols": ["f"], "object": {"type": "symbol", "name": "g"}}
EOF
rm policy.json
refused 'policy.json.*No such file' -shared one.o
