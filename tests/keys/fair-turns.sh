#!/bin/bash
# A thread that keeps taking turns with all the keys lets another have its turns too.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

compile() {
    gcc -O1 -D_GNU_SOURCE -I"$ROOT" "$HERE/fair-turns.c" "$@"
}

compile -o main
compile -shared -fPIC -DIS_VAULT -o vault.so
compile -shared -fPIC -DIS_WALKER -o walk.so
for name in vault{0..27} walk{0,1}; do
    cp "${name%%[0-9]*}.so" "lib$name.so"
done
jq -n '[range(28) | "vault\(.)"] as $vaults | {
    compartments: ([$vaults[], "walk0", "walk1" | {key: ., value: {libraries: ["lib\(.).so"], confined: true}}] | from_entries),
    shares: [range(28) | {subject: "walk\(. % 2)", permissions: "rw", owner: $vaults[.], regions: ["data"]}]}' >policy.json

expect_output '1 2' timeout 60 cloison run --policy policy.json -- ./main
