#!/bin/bash
# From the Debian package alone, an unprivileged user does the main job.
source "$(dirname "$0")/../lib.sh"

source "$HERE/packaging.sh"

need package dpkg-dev
package=$(umask 077 && make_built deb DEB_FOLDER="$PWD" 2>messages)
[[ ! -s messages ]] || fail "$(cat messages)"
[[ $(dpkg-deb --field "$package" Version) == "$(cloison --version | cut -d' ' -f2)" ]]
dpkg-deb --field "$package" Depends >depends
grep -q '^libc6 (>= 2.35), .*libcjson.*libzydis' depends
! dpkg-deb --contents "$package" | grep -v ' root/root ' || fail "a file is not root's"

dpkg-deb --raw-extract "$package" root
(cd root && md5sum --quiet --check DEBIAN/md5sums)
for file in include/cloison.h lib/pkgconfig/cloison.pc share/cloison/policy.schema.json \
    share/bash-completion/completions/cloison \
    share/doc/cloison/{copyright,CHANGELOG.md,docs/policy.md} \
    share/man/man{1/cloison.1,3/cloison_seal.3,5/cloison-policy.5}.gz; do
    [[ -s root/usr/$file ]] || fail "the package has no $file"
done
[[ -L root/usr/share/gdb/auto-load/usr/lib/cloison/libcloison-rtld.so-gdb.py ]]
check_main_job "$PWD/root/usr"
