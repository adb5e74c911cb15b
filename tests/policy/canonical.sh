#!/bin/bash
# The canonical JSON keeps all that a policy says, and reads back as itself.
source "$(dirname "$0")/policy.sh"

build_driver canonical

./canonical "$HERE/samples/everything.json" >once.json
jq -S 'del(."$schema", .comment) | .implied[0].comment = "Anyone may give up." |
    .acls[1] = {subject: "", permissions: "rw", compartments: ["vm"]}' \
    "$HERE/samples/everything.json" | diff - <(jq -S . once.json)
./canonical once.json | diff once.json -

# The earliest listing of libz wins.
./canonical "$HERE/samples/cheribsd.txt" >text.json
jq -e '.compartments == {codecs: {libraries: ["libpng16.so.16", "libz.so.1"]},
                         viewer: {libraries: ["viewer"]}} and
    .exports == [{owner: "[libc]", symbols: ["system"], to: ["viewer"]}]' text.json
./canonical text.json | diff text.json -
