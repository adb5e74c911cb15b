#!/bin/bash
# Under protection keys, what the hardware allows is told apart from what pointers give.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

need keys
build_way lazy

# allowed POLICY FROM TEXT: of main's heap, data and constants and libtwo's heap, in that order.
allowed() {
    local found
    echo "$1" >policy.json
    cheritree --policy policy.json --heap quarantine --at one_visit --from "$2" --json reach.json \
        ./main >reach.out
    found=$(jq -r '.intervals | [
        first(.[] | select(.owner == "main" and .kind == "heap")),
        first(.[] | select(.name == "variable")),
        first(.[] | select(.owner == "main" and .permissions == "r")),
        first(.[] | select(.owner == "two" and .kind == "heap"))] |
        map("\(.permissions):\(.hardware_permissions)") | join(" ")' reach.json)
    [[ $found == "$3" ]] || fail "'$found', not '$3': $(cat reach.out)"
    expect_text reach.out 'what its protection keys allow' 'would fault'
}

one='"one": {"libraries": ["libone.so"], "confined": true}'
two='"two": {"libraries": ["libtwo.so"]'
share='{"subject": "one", "permissions": "r", "owner": "main", "regions": ["heap"]}'
allowed "{\"compartments\": {$one, $two}}, \"shares\": [$share]}" one 'rw:r rw: r:r rw:'
check_json reach.json 'any(.intervals[]; .kind == "mapping" and .owner == "main")'
check_json reach.json 'all(.intervals[] | select(.owner == "one"); .permissions == .hardware_permissions)'
# Its own stack, but not the others' or the Trusted Stack.
check_json reach.json '.hardware.writable_bytes < 24000000'

allowed "{\"compartments\": {$two, \"private\": true}}}" libone.so 'rw:rw rw:rw r:r rw:'

echo '== the runtime arranges stacks and the heap otherwise, and the known graph is the same' >&2
sources=graph link_with+=' -rdynamic' build_way lazy
echo '{"compartments": {"spare": {"libraries": ["libcloison.so*"], "private": true}}}' >policy.json
cheritree --policy policy.json --heap quarantine --at one_visit --json reach.json ./main >reach.out
python3 "$HERE/report.py" reach.json >found
sed -i 's/ unowned / main /' expected
same_as_expected
expect_frames lend_frame
