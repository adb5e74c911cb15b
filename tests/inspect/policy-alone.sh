#!/bin/bash
# With no program, check reads the policies and lists what they declare.
source "$(dirname "$0")/inspect.sh"

echo '{"compartments": {"codecs": {"libraries": ["libz.so*"], "comment": "They parse."}}}' >one.json
acl codecs x malloc >two.json
cloison check --policy one.json --policy=two.json >out 2>err
[[ ! -s err ]] || fail "a clean policy draws messages: $(cat err)"
grep -A1 -Fx 'codecs (declared)' out | grep -F 'reason: They parse.'
grep -A1 -Fx '[libc] (built in)' out | grep -F 'reason: '
grep -Fx '1 compartment declared, 1 rule, 0 warnings' out
report 0 --policy one.json
check_json report.json '.version == 1 and .program == null and
    .compartments[0] == {name: "codecs", origin: "policy", reason: "They parse."}'

printf '{\n  "acl": []\n}' >bad.json
mistake='^cloison: bad.json:2:3: .*did you mean "acls"'
expect_status 1 "$mistake" cloison check --policy bad.json
expect_status 1 "$mistake" cloison check --policy bad.json sh
expect_status 125 "$mistake" cloison graph --policy bad.json sh >out
[[ ! -s out ]] || fail "a graph is written for a bad policy"
expect_status 1 '^cloison: absent: cannot read the policy' cloison check --policy absent
report 1 --policy bad.json
check_json report.json '.errors[0] | .kind == "invalid" and (.message | startswith("bad.json:2:3"))'

report 0 --strict --policy one.json
