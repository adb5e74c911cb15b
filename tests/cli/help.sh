#!/bin/bash
# --help names every command and option on standard output, and --version gives the project's
# version.
source "$(dirname "$0")/../lib.sh"

cloison --help >help.txt 2>help.err
[[ ! -s help.err ]] || fail "--help has messages"
cloison run --help >>help.txt
for word in run check graph prepare doctor --policy --stats --trace --audit --no-follow; do
    grep -qw -- "$word" help.txt || fail "the help does not mention $word"
done

expect_output "cloison $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")" cloison --version
expect_status 125 '^cloison: ' cloison --version >/dev/full
