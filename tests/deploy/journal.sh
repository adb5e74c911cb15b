#!/bin/bash
# --log journal sends each report as one entry. A stand-in receives them, in a private /run.
source "$(dirname "$0")/../lib.sh"

need mount-namespace
source "$HERE/deploy.sh"

with_empty_run() {
    local options=(--mount)
    ((EUID == 0)) || options+=(--user --map-current-user --keep-caps)
    unshare "${options[@]}" sh -ec 'mount -n -t tmpfs none /run && exec "$@"' - "$@"
}

expect_refusal 125 '--log journal: /run/systemd/journal/socket: No such file' \
    with_empty_run cloison run --log journal ./main getppid

with_empty_run python3 "$HERE/journal.py" cloison run --policy none.json --log journal \
    ./main workers 2 close getppid >entries
[[ ! -e journal ]]
check_log entries 'length == 2 and all(.SYSLOG_IDENTIFIER == "cloison" and .PRIORITY == "3" and
    .CLOISON_SUBJECT == "libone.so" and .CLOISON_ACTION == "stopped" and
    (.MESSAGE | test("^policy forbids the system call getppid from libone.so\n(.*\n)*  chain of calls")) and
    (.CLOISON_REPORT | fromjson | .version == 1 and .name == "getppid"))'
