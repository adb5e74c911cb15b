#!/bin/bash
# The log and `cloison learn` hear from a service that has given up its descriptors, its user, its
# root folder and its system calls.
source "$(dirname "$0")/../lib.sh"

need other-user
need seccomp
source "$HERE/deploy.sh"

# The other user must reach the runtime.
mkdir home empty
cp -a "$BUILD"/{bin,lib,libexec} home
chmod -R go+rX "$SCRATCH"
PATH=$PWD/home/bin:$PATH

for steps in 'close drop' 'close chroot empty drop' 'close drop strict' 'close drop exec ./main exec ./main'; do
    # Strict mode cannot follow a filter.
    [[ $steps != *strict ]] || has no-seccomp-filter || continue
    rm -f log
    # shellcheck disable=SC2086 # A list of steps.
    cloison run --policy none.json --log log ./main $steps getppid && fail "it was not stopped: $steps"
    check_log log 'map(select(.action == "stopped") | .name) == ["getppid"]'
done

cloison learn --policy none.json -o learned.json ./main close drop getppid exec ./main getsid
check_json learned.json '.syscalls[0].allow | index("getppid") and index("getsid")'

echo "== shared memory does not reach into a new IPC namespace" >&2
has mount-namespace || exit 0
cloison learn --policy none.json -o apart.json unshare --ipc ./main exec ./main getsid
check_json apart.json '.syscalls[0].allow | index("getsid") != null'
expect_refusal 134 'nothing is logged from here on' cloison run --policy none.json --log log unshare --ipc ./main getsid
