#!/bin/bash
# A library that runs in a cage stays there when it calls its own functions, and what is learned
# covers its tail calls.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_calls() {
    protect one caged
    cloison learn --policy policy.json -o unseen.json -- ./main 2>learn.err
    check_json unseen.json '[.acls[].symbols[]?] | index("two_read_at") != null'
    cloison learn --policy policy.json -o learned.json -- ./main frame >/dev/null 2>learn.err
    mv learned.json policy.json
    check_json policy.json '[.acls[].symbols[]?] | index("read_first") | not'
    allowed frame
    amend '.acls += [{subject: "one", permissions: "x", compartments: ["libtwo.so"]}]'
    stopped 'reading the data of main from one' secret
}
link_with=-Wl,--allow-shlib-undefined each_way check_calls
