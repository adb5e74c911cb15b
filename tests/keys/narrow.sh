#!/bin/bash
# A learned policy holds on input that it has not seen, and yet stops a library that turns hostile.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

learn() {
    cloison learn -o policy.json -- ./main "$@" >learn.out 2>learn.err || fail "$(cat learn.err)"
}

# attacked ATTACK AIM PATTERN
attacked() {
    ATTACK=$1 AIM=$2 stopped "$3" good first
}

check_policy() {
    rm -f policy.json
    learn good first
    check_json policy.json '[.shares[] | .frames // .sites // .variables] | all'
    check_json policy.json '[.acls[].compartments] | any | not'

    allowed good second
    TZ=Europe/Paris allowed bad second
    allowed elsewhere first
    allowed Variable first
    guarded bad first >/dev/null

    attacked open none "reading the path $PWD/other from libone.so"
    attacked start none 'executing system from libone.so'
    attacked call function "executing $1 from libone.so"
    attacked write frame 'writing the stack of main'
    attacked read frame 'reading the stack of main'
    attacked write block 'writing the heap of main'
    attacked write variable 'writing the data of main'
}

check_narrowness() {
    touch first second other
    check_policy administer
    check_json policy.json '[.shares[].frames[]?] | index("load") and (index("main") | not)'
    grep -q 'libone.so may write the data of main: the pages of 1 variable (lent_variable)' learn.err
    grep -qF "libone.so may open for reading \$ARGUMENTS" learn.err

    cheritree --policy policy.json --at one_parse --json reach.json -- ./main good first >/dev/null
    check_json reach.json 'any(.hardware.intervals[]; .kind == "stack" and .owner == "main" and .permissions == "r")'

    # A rule on the wrapper itself covers all its callers.
    jq '(.shares[] | select(.sites)).sites = ["xmalloc"]' policy.json >wrapper.json
    ATTACK=write AIM=block expect_output reached cloison run --policy wrapper.json ./main good first

    # Those names still hold once they have moved to a debug file.
    objcopy --only-keep-debug main main.debug
    objcopy --strip-all --add-gnu-debuglink=main.debug main
    allowed bad first
    # What is learned with that file names addresses, and so holds without it.
    rm policy.json
    learn good first
    grep -q 'may call back.* functions (.*complain' learn.err
    rm main.debug
    touch main
    allowed bad first

    check_policy 'main[+]0x[0-9a-f]*'
    # The imports that it denies are no fault, unless a person wrote the rules or asks for that.
    check_json <(cloison check --json --policy policy.json ./main || echo failed) '[.denied[].symbol] == ["system"]'
    jq 'del(.learned)' policy.json >written.json
    expect_status 1 'executing system' cloison check --policy written.json ./main >/dev/null
    expect_status 1 'executing system' cloison check --strict --policy policy.json ./main >/dev/null
    ! grep '+0x.*matches nothing' failure.err || fail "an address is taken for a slip"
    # An address is no name, so a glob for names does not grant it.
    amend '.acls += [{subject: "libone.so", permissions: "x", symbols: ["main*"]}]'
    attacked call function 'executing main[+]0x'
}
ways='lazy fixed' each_way check_narrowness
