#!/bin/bash
# doctor reports on the C library, the runtime and protection keys, and fails when the runtime
# cannot start.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

cloison doctor >report.txt
version=$(getconf GNU_LIBC_VERSION)
grep -qF "${version#glibc }" report.txt || fail "no $version in: $(cat report.txt)"

# agrees ROW NEED: doctor says of ROW what the kernel says of NEED.
agrees() {
    local answer=no
    ! has "$2" || answer=yes
    grep -Eq "^$1 +$answer " report.txt || fail "$1 should be '$answer' in: $(cat report.txt)"
}
agrees 'protection keys' keys
agrees 'system-call limits' syscall-dispatch
! has syscall-dispatch || agrees 'memory isolation' keys

copy_tree tree
find tree/lib tree/libexec -name '*.so*' -type f -delete
! tree/bin/cloison doctor >broken.txt 2>&1 || fail "all is well with no runtime: $(cat broken.txt)"
grep -qi runtime broken.txt || fail "the runtime is not blamed: $(cat broken.txt)"
