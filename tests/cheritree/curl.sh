#!/bin/bash
# The manual's example runs as printed: libz can read curl's password, and once confined cannot.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

ln -s "$ROOT/examples" examples
export HOME=$PWD no_proxy=127.0.0.1
awk '/^## / { inside = /Example: a password/ } /^```$/ { file = "" }
     file { print >file } inside && /^```sh$/ { file = "step" ++count }' "$ROOT/docs/cheritree.md"

# shellcheck disable=SC1090 # Each step comes from the manual.
step() {
    status=0
    source "./step$1" >"step$1.out" 2>"step$1.err" || status=$?
    ((status == $2)) || fail "step $1 ends with status $status: $(cat "step$1".{out,err})"
}

step 1 0
eval "before_exit=($(trap -p EXIT))"
# shellcheck disable=SC2154 # The first step and eval set them.
trap 'curl -s "$url/quit" || true; eval "${before_exit[2]:-}"' EXIT

step 2 1
expect_text step2.out 'Hello, alice.' 'it is not confined, so it can read everything' \
    'libz.so.1 can read the secret'
grep -Eq '^0x[0-9a-f]+ +[a-z]+ +rw +libcurl.so.4 +a block of [0-9]+ bytes from libcurl' step2.out ||
    fail "$(cat step2.out)"

need keys
step 3 0
step 4 0
expect_text step4.out 'Hello, alice.' 'zlib cannot read the secret: the hardware lets it read 0 of'
if grep -F correct-horse step[24].{out,err}; then fail "a report shows the password"; fi
step 5 0
