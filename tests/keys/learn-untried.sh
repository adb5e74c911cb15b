#!/bin/bash
# A library that no run has called joins its only caller, if that has little power, until a run does call it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
# The shared helpers of the program import from libtwo, and are not needed.
link_with=-Wl,--gc-sections
build_way lazy

learn() {
    cloison learn ${start:+--policy "$start"} -o policy.json -- ./main "$@" >/dev/null 2>learn.err || fail "$(cat learn.err)"
}

check_apart() {
    check_json policy.json '.compartments | .["libtwo.so"].confined and (.["libone.so"] | has("untried") | not)'
}

learn plain output
check_json policy.json '.compartments == {"libone.so": {libraries: ["libone.so"], untried: ["libtwo.so"], confined: true}}'
grep -q 'never called, and so part of libone.so .*: libtwo.so' learn.err
allowed packed
VICTIM=PROGRAM stopped 'writing the data of main from libone.so' packed
cloison check --policy policy.json ./main >/dev/null

cp policy.json first.json
learn plain output
diff first.json policy.json

learn packed
check_apart
allowed packed
VICTIM=LIBRARY stopped 'writing the data of libone.so from libtwo.so' packed
learn plain
check_apart

jq '.compartments["libone.so"].private = true' first.json >policy.json
learn packed
check_json policy.json '.compartments | keys == ["libone.so"]'

# Power that its caller shows, in this run or in a later one.
for act in socket other; do
    cp first.json policy.json
    learn plain "$act"
    check_apart
    stopped 'writing the heap of libone.so from libtwo.so' packed
done

# A rule on its name, a declaration, and a second caller.
rm policy.json
echo '{"exports": [{"owner": "libtwo.so", "symbols": ["two_unpack"], "to": []}]}' >exports.json
start=exports.json learn plain
check_apart
rm policy.json
echo '{"compartments": {"libtwo.so": {}}}' >declared.json
start=declared.json learn plain
check_apart
rm policy.json
compile_with=-DALSO_UNPACKS build_way lazy
learn plain
check_apart
