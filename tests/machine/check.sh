#!/bin/bash
# `cloison check` gives each reference to the compartment that holds it, and denies what a run does.
source "$(dirname "$0")/../lib.sh"

cat >main.S <<'END'
#include "purecap/toolchain/purecap.inc"
function main
    tail_invoke parse
end main
function helper
    .hidden helper
    address_of A0, secret
    set A0, 0
    tail_invoke exit
end helper
variable secret
    .hidden secret
    .quad 0
end secret
END
cat >parser.S <<'END'
#include "purecap/toolchain/purecap.inc"
function parse
    address_of A0, secret
    tail_invoke helper
end parse
END

# policy SYMBOLS PERMISSIONS
policy() {
    echo "{\"acls\": [{\"subject\": \"parser\", \"permissions\": \"$2\", \"symbols\": $1}]}" >policy.json
}

for target in riscv morello; do
    "$ROOT/purecap/toolchain/link" $target main main.S parser=parser.S
    cloison graph --format json ./main |
        jq -r '.edges[] | "\(.caller) \(.callee) \([.imports[].symbol] | join(" "))"' >edges
    diff - edges <<'END'
main [libc] __libc_start1 exit
main main:parser parse
main:parser main helper secret
END

    policy '["helper", "secret"]' rx
    cloison check --strict --policy policy.json ./main | grep '^main:parser (placed at link time, restricted)'
    cloison run --policy policy.json ./main

    policy '["secret"]' r
    expect_status 1 'forbids executing helper from main:parser' cloison check --policy policy.json ./main
    expect_failure 'forbids executing helper from main:parser' cloison run --policy policy.json ./main
    policy '["helper"]' x
    expect_status 1 'forbids accessing secret from main:parser' cloison check --policy policy.json ./main
    expect_failure 'forbids accessing secret from main:parser' cloison run --policy policy.json ./main
done

echo '{"compartments": {"all": {"libraries": ["main"], "confined": true}}}' >policy.json
expect_status 1 '"confined" cannot be enforced on a CHERI target' cloison check --policy policy.json ./main
expect_status 125 '"confined" cannot be enforced' cloison run --policy policy.json ./main

# What the loader would refuse, the checker does. The file's type becomes ET_EXEC.
printf '\002' | dd of=main bs=1 seek=16 conv=notrunc status=none
expect_status 125 'main: it is neither a position-independent' cloison check ./main
