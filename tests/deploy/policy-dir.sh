#!/bin/bash
# With --policy-dir, each program gets the policy of its own name, and no other's.
source "$(dirname "$0")/../lib.sh"
source "$HERE/deploy.sh"

mkdir policies
allowing() {
    jq -n '{syscalls: [{subject: "libone.so", allow: $ARGS.positional}]}' --args "$@"
}
allowing getppid >policies/main.json
allowing getsid >policies/second.json
cp main second
cp main free
ln -s main link
run() {
    cloison run --policy-dir policies "$@"
}

expect_output $'done\ndone\ndone' run ./main getppid exec ./second getsid exec ./free getppid
expect_refusal 134 'policies/main.json:' run ./main getsid
expect_refusal 134 'policies/second.json:' run ./main exec ./second getppid
expect_refusal 134 'main.json:' run env -C / "$PWD/main" getsid

echo "== by another name" >&2
expect_refusal 134 'main.json:' run ./link getsid
expect_refusal 134 'main.json:' run ./main exec /proc/self/exe getsid
expect_refusal 134 'main.json:' run /lib64/ld-linux-x86-64.so.2 ./main getsid
printf '#!%s\n' "$PWD/main" >direct
printf '#!/usr/bin/env %s\n' "$PWD/main" >indirect
chmod +x direct indirect
for script in direct indirect; do
    expect_refusal 134 'main.json:' run ./$script getsid
    allowing getsid >policies/$script.json
    expect_output 'done' run ./$script getsid
    expect_refusal 134 "$script.json:" run ./$script getppid
done

echo "== with --policy" >&2
expect_output $'done\ndone' run --policy <(allowing getsid) ./main getsid getppid
expect_refusal 134 'none.json:' run --policy none.json ./main exec ./free getppid

echo "== mistakes" >&2
echo '{"syscals": []}' >policies/second.json
expect_refusal 125 'cannot run ./second: .*second.json:1:2: .*unknown key' run ./second getsid
expect_failure 'cannot run ./second: .*second.json:1:2' run sh -c './second getsid' >output
[[ ! -s output && $(run ./main getppid 2>messages) == 'done' ]]
grep -q 'warning: .*second.json:1:2' messages
rm policies/second.json
expect_refusal 125 'missing: No such file' cloison run --policy-dir missing ./main getsid
expect_refusal 126 'free of the policy' run sh -c 'cloison run ./main getsid'

has keys || exit 0
echo "== only a later program needs protection keys" >&2
echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}}' >policies/second.json
expect_output 'done' run ./free write-variable
expect_refusal 134 'forbids reading the data' run ./free exec ./second write-variable
HERE=$ROOT/tests/acl sources=paths build_way lazy
cp policies/{second,main}.json
expect_refusal 134 'policy forbids changing /.* from one' run ./main write policies/new.json
