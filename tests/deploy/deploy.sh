# shellcheck shell=bash
# Builds service.c, and writes none.json, under which libone may make no system call.

need syscall-dispatch
need one-machine
sources=service build_way lazy
echo '{"syscalls": [{"subject": "libone.so", "allow": []}]}' >none.json

# check_log FILE FILTER: each line is JSON, and the jq expression is true of the list of them.
check_log() {
    jq -Rne "[inputs | fromjson] | $2" "$1" >/dev/null || fail "not true of $1: $2: $(head -n 20 "$1")"
}

# await COMMAND...: waits until it succeeds.
await() {
    local tries
    for ((tries = 0; tries < 1200; tries++)); do
        "$@" && return
        sleep 0.05
    done
    fail "this never came true: $*"
}
