#!/bin/bash
# A thread does not keep its rights to a key that has passed on while the runtime worked for it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

compile() {
    gcc -O1 -D_GNU_SOURCE -I"$ROOT" "$HERE/passed-key.c" "$@"
}

compile -o main
compile -shared -fPIC -DIS_WALKER -o libwalk.so
compile -shared -fPIC -DIS_VAULT -o libvault0.so
for name in libvault{1..14}.so; do
    cp libvault0.so "$name"
done
jq -n '[range(15) | "vault\(.)"] as $vaults | {
    compartments: ([$vaults[], "walk" | {key: ., value: {libraries: ["lib\(.).so"], confined: true}}] | from_entries),
    shares: [range(15) | {subject: "walk", permissions: (if . == 0 then "r" else "rw" end), owner: $vaults[.], regions: ["data"]}]}' >policy.json

stopped 'writing the data of vault0 from walk'
