# shellcheck shell=bash
# Shared by the tests of `cloison check` and `cloison graph`.

source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# library FILE [FLAG]...: a shared library from the C on standard input, with FILE's name as soname.
library() {
    cc -shared -fPIC -w -std=gnu89 -o "$1" -x c - -x none "-Wl,-soname,${1##*/}" -L. "${@:2}"
}

# program FILE [FLAG]...: a program from the C on standard input, which finds libraries beside it.
program() {
    # shellcheck disable=SC2016 # The loader expands it.
    cc -w -std=gnu89 -o "$1" -x c - -x none -L. -Wl,--no-as-needed,-rpath,'$ORIGIN' "${@:2}"
}

# acl SUBJECT PERMISSIONS SYMBOL...: prints a policy of one rule.
acl() {
    jq -n '{acls: [{subject: $ARGS.positional[0], permissions: $ARGS.positional[1],
                    symbols: $ARGS.positional[2:]}]}' --args "$@"
}

# expect_text WANTED FOUND
expect_text() {
    diff -u <(echo "$1") <(echo "$2") >&2 || fail "line ${BASH_LINENO[0]}: unexpected output"
}

# report STATUS ARGUMENT...: `cloison check` ends with STATUS; its report is left in report.json.
report() {
    local status=0
    cloison check --json "${@:2}" >report.json 2>report.err || status=$?
    ((status == $1)) || fail "check ${*:2}: status $status, not $1: $(cat report.err)"
}

# denied ARGUMENT...: prints the denied imports as CALLER>SYMBOL, on one line.
denied() {
    report 1 "$@"
    jq -r '[.denied[] | "\(.caller)>\(.symbol)"] | sort | join(" ")' report.json
}

# definer PROGRAM CALLER SYMBOL: prints the compartment, the kind and any version of an import.
definer() {
    cloison graph --format json "$1" | jq -r --arg caller "$2" --arg symbol "$3" '
        .edges[] | select(.caller == $caller) | .callee as $callee | .imports[] |
        select(.symbol == $symbol) | [$callee, .kind, .symbol_version // empty] | join(" ")'
}
