#!/bin/bash
# A policy that names addresses in another build is called stale before it opens the wrong memory,
# and `cloison learn` renews just those rules, from a run or from a log.
source "$(dirname "$0")/../lib.sh"

need keys
source "$HERE/deploy.sh"

# release FLAG...: builds the program anew.
release() {
    gcc -I"$ROOT" -D_GNU_SOURCE -DIN_MAIN "$@" -o main "$HERE/builds.c" -L. -lone -ltwo -Wl,-rpath,"$PWD"
}
run() {
    cloison run --policy policy.json "$@"
}
is_renewed() {
    check_json <(cloison check --json --policy policy.json ./main 2>/dev/null) '.errors == []'
    expect_output 'done' run ./main input libtwo
    expect_refusal 134 'forbids reading the heap of main' run ./main secret
}

sources=builds build_way lazy
for flags in -s -g '-s -Wl,--build-id=none'; do
    echo "== $flags" >&2
    rm -f policy.json log
    # shellcheck disable=SC2086 # A list of options.
    release $flags
    echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}}' >policy.json
    cp policy.json start.json
    cloison learn --policy start.json -o policy.json ./main input libtwo
    check_json policy.json '.builds | keys == ["libtwo.so", "main"]'
    [[ $flags == *none ]] || readelf -n main | grep -q "Build ID: $(jq -r .builds.main policy.json)$"
    is_renewed
    cloison run --policy start.json --audit --log log ./main input >/dev/null 2>&1
    cp log old.log
    cp policy.json old.json

    # shellcheck disable=SC2086 # A list of options.
    release $flags -DSWAPPED
    expect_output 'done' cloison run --policy <(jq 'del(.builds)' policy.json) ./main secret
    stale='policy.json:[0-9]+:[0-9]+: the policy is stale: .* of main, .*cloison learn'
    expect_refusal 125 "$stale" run ./main secret
    ln -sf main link
    expect_refusal 125 "$stale" run ./link secret
    expect_status 1 "$stale" cloison check --json --policy policy.json ./main >report.json
    check_json report.json '.errors | map(.kind) == ["stale"]'

    # These runs do not use libtwo's block, so its share must have been kept.
    cloison learn --policy start.json -o policy.json ./main input 2>messages
    grep -q 'main has a new build' messages
    is_renewed
    cp policy.json renewed.json
    cloison learn --from-log old.log -o policy.json 2>messages
    grep -q 'left out: the addresses are those of another build' messages
    cmp policy.json renewed.json

    cp old.json policy.json
    run --audit --log log ./main input 2>messages >/dev/null
    grep -Eq "$stale" messages
    cloison learn --from-log log -o policy.json
    is_renewed
done

echo "== a share that loses its last site is closed, not opened" >&2
release -s -DSWAPPED -O1
cloison learn --policy start.json -o policy.json ./main
check_json policy.json '.builds | keys == ["libtwo.so"]'
expect_refusal 134 'forbids reading the heap of main' run ./main input

echo '{"builds": {"main": "not hex"}}' >bad.json
expect_status 1 'bad.json:1:21: .*hexadecimal' cloison check --policy bad.json
echo '{"builds": {"plugin.so": "AB12"}}' >plugin.json
expect_status 1 '"plugin.so" is not among the objects loaded at start' cloison check --strict --policy plugin.json ./main
