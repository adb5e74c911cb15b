# shellcheck shell=bash
# What the tests of run-time policies share.

# policy JSON: writes policy.json.
policy() {
    echo "$1" >policy.json
}

# grant SUBJECT PERMISSIONS SYMBOL...: prints a rule. Not each way to build has the subject.
grant() {
    jq -cn '$ARGS.positional | {subject: .[0], permissions: .[1], symbols: .[2:], optional: true}' --args "$@"
}

# What libone needs for relay.c and CHECK, whichever way it is built.
ONE_BASICS=(two_call '*dprintf*' _exit)

# restrict_one SYMBOL...: a policy by which libone, or the part of that name, may call only these.
restrict_one() {
    policy "{\"acls\": [$(grant libone.so x "${ONE_BASICS[@]}" "$@"),
                        $(grant one x "${ONE_BASICS[@]}" "$@")]}"
}

# expect_violation PATTERN COMMAND...: under policy.json, with and without counting, COMMAND is
# aborted with that message before it can print "reached".
expect_violation() {
    local counting
    for counting in '' '--stats stats.json'; do
        # shellcheck disable=SC2086 # A list of options.
        expect_status 134 "^cloison: policy forbids $1" \
            cloison run --policy policy.json $counting -- "${@:2}" >violation.out
        ! grep reached violation.out || fail "the program went on: ${*:2}"
    done
}

# expect_allowed COMMAND...: under policy.json, COMMAND does what it does natively.
expect_allowed() {
    run_with='--policy policy.json' same_as_native "$@"
}

# Matches libone's compartment, or that of the part.
# shellcheck disable=SC2034 # Tests read it.
ONE='(libone\.so|[a-z.]+:one)'
