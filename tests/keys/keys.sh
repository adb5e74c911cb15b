# shellcheck shell=bash
# For the tests of memory isolation. Each builds a program that takes a route to what it should not
# have, and prints "reached" if it gets there.

need keys
export ways=${ways:-lazy}

# protect PART PROPERTY [SHARE]...: writes policy.json. PART is one or two, which become the
# compartment of that name; each SHARE is a rule in JSON.
protect() {
    jq -n --arg part "$1" --arg property "$2" '{shares: $ARGS.positional,
        compartments: {($part): {libraries: ["lib\($part).so", "*:\($part)"], ($property): true}}}' \
        --jsonargs "${@:3}" >policy.json
}

# amend FILTER: changes policy.json with jq.
amend() {
    jq "$1" policy.json >amended.json
    mv amended.json policy.json
}

# share SUBJECT PERMISSIONS OWNER REGION [SITE]...
share() {
    jq -cn --arg subject "$1" --arg permissions "$2" --arg owner "$3" --arg region "$4" \
        '{$subject, $permissions, $owner, regions: [$region]} +
         if $ARGS.positional == [] then {} else {sites: $ARGS.positional} end' --args "${@:5}"
}

# shellcheck disable=SC2086 # A list of options.
guarded() {
    cloison run --policy policy.json ${run_with:-} -- ./main "$@"
}

# The guard is what makes the difference: compartments alone do not stop the route.
reaches_unguarded() {
    expect_output reached cloison run -- ./main "$@"
}

# stopped PATTERN ARGUMENT...: the policy ends the program with a report.
stopped() {
    reaches_unguarded "${@:2}"
    expect_refusal 134 "policy forbids $1" guarded "${@:2}"
}

allowed() {
    expect_output reached guarded "$@"
}

# confine_core GLOB...: those of the core's tests pass with their libraries confined, under what
# cloison learn makes of them. same_as_native does the learning.
confine_core() {
    local glob tests=()
    for glob; do
        # shellcheck disable=SC2086 # It is to be expanded.
        mapfile -t -O "${#tests[@]}" tests < <(
            grep -lE 'check_each_way|check_program|same_as_native' "$ROOT"/tests/core/$glob.sh |
                grep -vFf <(sed 's/ .*//; s|.*|/&.sh|' "$HERE/unconfinable.txt"))
    done
    CONFINE_LIBRARIES=yes WAYS=lazy "$ROOT/tests/run" "${tests[@]}"
}
