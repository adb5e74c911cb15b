#!/bin/bash
# While another thread runs, pages that are to have a key are never open without it; and a mapping
# succeeds or fails as it does natively.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

need one-machine
need ptrace
need package strace
need package libseccomp-dev
link_with=-lseccomp build_way lazy
protect one confined
# With this rule, the plugin's gates must be changed as it is loaded.
amend '.acls = [{subject: "libplugin.so", permissions: "rx", compartments: ["[libc]"], optional: true}]'
ulimit -S -s 8192
expect_output "$(./main)" strace -o calls -e raw=all cloison run --policy policy.json -- ./main
"$HERE/new-mappings.py" <calls
