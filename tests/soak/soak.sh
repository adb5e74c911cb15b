#!/bin/bash
# Threads, signals, exceptions, dlopen, fork and sweeps run together, under a policy and on the
# colored heap, with no fault and no growth. `make soak` runs this for longer.
source "$(dirname "$0")/../lib.sh"

source "$ROOT/tests/acl/acl.sh"

seconds=${SOAK_SECONDS:-2} seed=${SOAK_SEED:-1}
[[ $seconds =~ ^[0-9]+$ && $seed =~ ^[0-9]+$ ]] || fail "SOAK_SECONDS and SOAK_SEED must be numbers"
GREW=3 WARM_SECONDS=20
need syscall-dispatch
link_with=-Wl,-z,now build_way lazy
# So few that there is a sweep every few thousand blocks.
export CLOISON_HEAP_COLORS=8192

# With keys, the colored heap needs guard regions.
if has keys && has guard-regions; then
    confined=true guards='confined, with ACLs and system-call limits'
else
    confined=false guards='under ACLs and system-call limits only: '$lack
fi
# getppid may be called, so that it is its system call that is denied.
cat >start.json <<END
{"compartments": {"worker": {"libraries": ["libone.so", "libplugin.so"], "confined": $confined}},
 "acls": [{"subject": "worker", "permissions": "x", "symbols": ["getppid"]}],
 "syscalls": [{"subject": "worker", "allow": ["futex"]}]}
END
cloison learn --policy start.json -o policy.json ./main 1 0 >/dev/null 2>messages ||
    (($? == GREW)) || fail "$(cat messages)"

echo "Soaking for $seconds seconds with seed $seed, $guards."
protected=(cloison run --policy policy.json --heap colored)
# A short run is still warming up at its end.
"${protected[@]}" ./main "$seconds" "$seed" guards 2>messages | tee report ||
    (($? == GREW && seconds < WARM_SECONDS)) || fail "a fault, or growth: $(cat messages)"
# With this many colors and no notice that they ran out, the blocks prove the sweeps.
[[ ! -s messages ]] || fail "$(cat messages)"
(($(grep -Eo '[0-9]+ blocks' report | cut -d' ' -f1) > CLOISON_HEAP_COLORS)) || fail "no sweep ran"

# The measure itself must notice a leak.
! ./main 0 "$seed" leak >leaking || fail "a leak goes unnoticed"
grep -q '^descriptors.*GREW' leaking
echo "Passed."
