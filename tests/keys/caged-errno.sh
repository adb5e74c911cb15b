#!/bin/bash
# In a cage errno is as it is natively, at the cost of no signal, and the way to it leads nowhere else.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

need guard-regions

# traps COUNT: how many signals the runtime takes if the work is done that often.
traps() {
    run_with='--stats stats.json' allowed "$1"
    jq '.traps | add' stats.json
}

check_errno() {
    protect one caged
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]", "libm.so.6"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "newfstatat"]}]'
    allowed 1000
    [[ $(traps 1) == "$(traps 100)" ]] || fail "the work takes signals: $(jq -c .traps stats.json)"
    stopped 'writing common memory from one' other-thread
    stopped 'writing common memory from one' next-byte
    stopped 'writing the data of main from one' variable
}
link_with=-lm ways='hardened clang' each_way check_errno

# A prepared plan serves a cage too.
link_with=-lm build_way lazy
export CLOISON_CACHE=$PWD/prepared
cloison prepare ./main "$(gcc -print-file-name=libgcc_s.so.1)"
prepared=$(find prepared -name '*.so*' | sort)
check_errno
[[ $(find prepared -name '*.so*' | sort) == "$prepared" ]] || fail "the prepared plans were not used"
