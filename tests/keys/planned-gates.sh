#!/bin/bash
# With keys, gates are used as they were planned, with no private copy. They compare half of a tag,
# so two libraries whose names give the same half must still be told apart.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

cc -D_GNU_SOURCE -I"$ROOT" -I"$ROOT/formats/x86_64" -I"$ROOT/base/x86_64" -o names "$HERE/planned-gates.c"
read -r caller callee < <(./names)
echo 'int reached(void) { return 0; }' | cc -xc -shared -fPIC -Wl,-soname,"$callee" -o "$callee" -
echo 'int reached(void); int call(void) { return reached() + 1; }' |
    cc -xc -shared -fPIC -Wl,-soname,"$caller" -o "$caller" - -xnone "./$callee" -Wl,-rpath,"$PWD"
echo 'int call(void); int main(void) { return call() - 1; }' |
    cc -xc -o main - -xnone "./$caller" -Wl,-rpath,"$PWD"
jq -n --arg caller "$caller" '{compartments: {caller: {libraries: [$caller], confined: true}},
    acls: [{subject: "caller", permissions: "x", symbols: ["@strings"]}]}' >policy.json
./main
expect_refusal 134 'policy forbids executing reached from caller' guarded

jq -n '{compartments: {z: {libraries: ["libz.so.1"], confined: true}},
    acls: [{subject: "z", permissions: "x", symbols: ["@memory", "@strings"]}]}' >policy.json
LD_PRELOAD=libz.so.1:libm.so.6 cloison run --policy policy.json cat /proc/self/smaps >smaps
for library in libz.so.1 libm.so.6; do
    awk -v plan=".plan.$library" '/^[0-9a-f]+-/ { is_code = $2 == "r-xp" && index($NF, plan) }
        is_code && $1 == "Anonymous:" { count++; copied += $2 }
        END { exit count < 2 || copied }' smaps || fail "the gates of $library have been copied"
done
