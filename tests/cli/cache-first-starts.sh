#!/bin/bash
# On an empty cache, one helper plans a program with its libraries, and processes that start
# together make each plan once. A wrong guess at a library, or a lock left behind, does no harm.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
copy_tree tree
helper=$PWD/tree/libexec/cloison/cloison-helper
mv "$helper" "$helper.real"
cat >"$helper" <<EOF
#!/bin/sh
echo "\$2" >>"$PWD/asked"
exec "$helper.real" "\$@"
EOF
chmod +x "$helper"

export CLOISON_CACHE=$PWD/cache
expect_output compartments tree/bin/cloison run ./main
! grep -E 'lib(one|two)' asked || fail "a library has not been planned along with its program"
[[ -z $(find cache -name '*.lock') ]] || fail "a lock is left"

# A plan that is made twice has a second inode by the time that the last process ends.
rm -r cache
# shellcheck disable=SC2016 # The inner shell expands it.
for racer in 1 2 3 4 5 6; do
    tree/bin/cloison run /bin/sh -c 'while read -r line; do echo "$line"; done </proc/$$/maps' >maps-$racer &
done
wait
[[ $(awk '/plan\.libc/ { print $5 }' maps-? | sort -u | wc -l) == 1 ]] || fail "libc has several plans"

# The loader takes libone.so from elsewhere, and the one beside the program is damaged.
rm -r cache
mkdir elsewhere
cp libone.so libtwo.so elsewhere
truncate --size=5000 libone.so
LD_LIBRARY_PATH=$PWD/elsewhere check_run

for entry in cache/*.plan.*; do
    mv "$entry" "$entry.lock"
done
LD_LIBRARY_PATH=$PWD/elsewhere check_run
