#!/bin/bash
# A system call that skips the runtime is interrupted, restarted and unwound like any other, and is
# still filtered.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build lone-calls -rdynamic
expect_output ok quarantine ./lone-calls

need syscall-dispatch
echo 'int getppid(void); int late(void) { return getppid(); }' >late.c
cc -shared -fPIC -o liblate.so late.c
cat >early.c <<'END'
int getppid(void), late(void);
int main(void) { return getppid() + getppid() + late() < 0; }
END
cc -o early early.c -L. -llate -Wl,-rpath,"$PWD"
echo '{"syscalls": [{"subject": "liblate.so", "allow": ["getpid"]}]}' >policy.json
expect_status $ABORTED 'getppid' timeout 20 cloison run --heap quarantine --policy policy.json ./early
