#!/bin/bash
# A confined library uses its variables with no signal, although the program has copied them. Both see
# one value and one address. Another library needs a share of either's data, and gains nothing else.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

write_policy() {
    jq -n --argjson shares "$1" \
        '{compartments: {one: {libraries: ["libone.so"], confined: true},
                         two: {libraries: ["libtwo.so"], confined: true}}, shares: $shares}' >policy.json
}

check_values() {
    write_policy '[]'
    run_with='--policy policy.json' same_as_native ./main
    # At a fixed address a pointer looks like any number, so a variable that has one stays.
    [[ $way == fixed ]] || check_json stats.json '.traps.single_step < 100'
}
ways='lazy hardened fixed' each_way check_values

build_way lazy
write_policy '[]'
expect_refusal 134 'from two' cloison run --policy policy.json -- ./main counter
for owner in one main; do
    write_policy '[{"subject": "two", "permissions": "r", "owner": "'$owner'", "regions": ["data"]}]'
    expect_output 3005 cloison run --policy policy.json -- ./main counter
done
write_policy '[{"subject": "two", "permissions": "r", "owner": "one", "regions": ["data"]}]'
expect_refusal 134 'from two' cloison run --policy policy.json -- ./main secret

# At a fixed address one_pair stays among the program's data. An access that starts there cannot run on.
build_way fixed
write_policy '[]'
stopped 'writing the data of main from one' stray past
if has cpu avx2; then
    stopped 'one to gather' stray gather
fi
