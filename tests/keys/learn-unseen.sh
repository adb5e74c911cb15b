#!/bin/bash
# A learned policy covers a longer string, a callback's message, and the state of a library that runs for the subject.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
link_with=-Wl,--allow-shlib-undefined build_way lazy

protect one confined
mv policy.json start.json
cloison learn --policy start.json -o policy.json -- ./main short >/dev/null
for input in a-string-that-is-too-long-to-be-kept-inside complaint error table; do
    allowed "$input"
done
check_json policy.json '[.shares[] | select(.permissions == "rw") | .variables[]?] | length == 2'
