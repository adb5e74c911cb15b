#!/bin/bash
# Guarding the C runtime's pointers does not get in the way of using it, and that needs no share.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_use() {
    jq -n '{compartments: ({one: 0, two: 0} | with_entries(.value = {libraries: ["lib\(.key).so"], confined: true}))}' \
        >policy.json
    run_with='--policy policy.json' same_as_native ./main
}
ways='lazy fixed hardened' each_way check_use
