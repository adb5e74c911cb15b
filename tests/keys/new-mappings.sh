#!/bin/bash
# While another thread runs, pages that are to have a key are never open without it; and a mapping
# succeeds or fails as it does natively.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

need ptrace
need package strace
need package libseccomp-dev
link_with=-lseccomp build_way lazy
protect one confined
# With this rule, the plugin's gates must be changed as it is loaded.
amend '.acls = [{subject: "libplugin.so", permissions: "rx", compartments: ["[libc]"], optional: true}]'
ulimit -S -s 8192
# If cloison is relayed to the emulator, so are its tracer and the native run.
there=(${EMULATOR_PID:+"$EMULATOR/relay"})
expect_output "$("${there[@]}" ./main)" "${there[@]}" strace -o calls -e raw=all \
    "${EMULATOR_BUILD:-$BUILD}/bin/cloison" run --policy policy.json -- ./main
"$HERE/new-mappings.py" <calls
