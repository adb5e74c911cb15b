#!/bin/bash
# A lent frame is a frame of its owner's, though on another stack, and only what is lent can be read.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

need keys
build_way lazy
echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}, "shares": [
    {"subject": "one", "permissions": "rw", "owner": "main", "regions": ["stack"], "frames": ["load"]},
    {"subject": "one", "permissions": "r", "owner": "main", "regions": ["data"], "variables": ["input"]}]}' \
    >policy.json

cheritree --heap quarantine --at one_visit --json free.json ./main >free.out
status=0
cheritree --policy policy.json --heap quarantine --at one_visit --find abcde-secret --json reach.json \
    ./main >reach.out || status=$?
((status == 1)) || fail "status $status: $(cat reach.out)"
jq -r '.find[0].copies[] | "\(.owner) \(.description):\(.hardware_permissions)"' reach.json | sort |
    diff - <(printf 'main %s\n' 'buffer, in the frame of load:rw' 'kept, in the frame of main:' \
        'the variable input:r' 'the variable key:') >&2 || fail "$(cat reach.out)"
cheritree --diff free.json reach.json --hardware-budget 0 >&2
