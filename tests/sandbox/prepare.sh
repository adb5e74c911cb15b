#!/bin/bash
# After `cloison prepare`, a program and any copy of it run with no helper and no writable cache, for
# any user who may read them. A file that differs by a byte never gets another's plan.
source "$(dirname "$0")/../lib.sh"

source "$ROOT/tests/cli/cli.sh"

HERE=$ROOT/tests/cli build_sample
copy_tree tree
rm tree/libexec/cloison/cloison-helper
export CLOISON_CACHE=$PWD/cache
no_helper='cannot run .*cloison-helper: No such file.*cloison prepare. can'

expect_refusal 125 "$no_helper" tree/bin/cloison run ./main
cloison prepare ./main 2>messages
grep -qx "cloison: prepared 5 objects in $CLOISON_CACHE" messages
mkdir copy && cp main lib{one,two}.so copy && cp -a cache moved
CLOISON_CACHE=$PWD/moved expect_output compartments tree/bin/cloison run copy/main

# Its size, headers and build id stay the same.
change_bytes copy/libone.so $(($(stat -c %s libone.so) - 1)) '\001'
expect_refusal 125 "libone.so: $no_helper" tree/bin/cloison run copy/main
expect_status 125 'libone.so: it differs from .*libone.so' cloison prepare ./main copy/main
cloison prepare copy 2>messages
grep -q 'prepared 3 objects' messages
expect_output compartments tree/bin/cloison run copy/main

expect_status 125 'give a program' cloison prepare
expect_status 125 '--fast is not an option' cloison prepare --fast ./main
expect_status 127 'absent' cloison prepare ./absent
expect_status 125 'cannot write to the cache messages/x: Not a directory' \
    cloison prepare --cache messages/x ./main

need other-user
chmod -R go+rX "$SCRATCH"
(umask 077 && cloison prepare --cache "$PWD/shared" ./main)
CLOISON_CACHE=$PWD/shared expect_output compartments as_nobody tree/bin/cloison run ./main
chown $((NOBODY - 1)) shared/*
CLOISON_CACHE=$PWD/shared expect_refusal 125 "$no_helper" as_nobody tree/bin/cloison run ./main

# An entry is no more open than its object.
mkdir secret && install -m 700 main secret
cloison prepare --cache closed secret
[[ $(stat -c %a closed/*) == 600 ]] || fail "a closed program can be read in the cache"
mkdir -m 700 hidden && mkdir hidden/bin && cp main hidden/bin
cloison prepare --cache behind hidden
[[ $(stat -c %a behind/*) == 600 ]] || fail "a closed folder's program can be read in the cache"
chgrp "$NOBODY" hidden && chmod 750 hidden
cloison prepare --cache behind hidden
[[ $(stat -c %g:%a behind/*) == "$NOBODY:640" ]] || fail "the folder's group is shut out"
cloison prepare --cache hidden/cache hidden
[[ $(stat -c %a hidden/cache/*) == 644 ]] || fail "the users of a closed image are shut out"
# One open copy is enough, in whichever order they come.
mkdir -m 755 open && install -m 755 main open
cloison prepare --cache both secret ./open hidden
cloison prepare --cache both secret
[[ $(stat -c %a both/*) == 644 ]] || fail "a closed copy took the entry from an open one's users"

# The program shuts itself in with a library, and then loads it. No variable names the cache.
mkdir jail && cp libtwo.so jail
gcc -o jailed -x c - <<'END'
#include <dlfcn.h>
#include <unistd.h>
int main(void) { return chroot("jail") || chdir("/") || !dlopen("/libtwo.so", RTLD_LAZY); }
END
expect_refusal 125 "libtwo.so: $no_helper" cloison run ./jailed
cloison prepare --cache jail/var/cache/cloison jail
cloison run ./jailed

# A whole installation in a chroot, with no helper and no /proc.
cp -a tree jail/cloison
cp main libone.so jail
ldd main | grep -Po '\s\K/(usr/)?lib\S*' | xargs cp -L --parents -t jail
cloison prepare --cache jail/var/cache/cloison jail
LD_LIBRARY_PATH=/ expect_output compartments chroot --userspec=$NOBODY:$NOBODY jail \
    /cloison/bin/cloison run --heap colored /main
