#!/bin/bash
# Whatever stands in an entry's place, and whatever happens to the folder meanwhile, the program runs
# with gates made from its own files.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
export CLOISON_CACHE=$PWD/cache
check_run
one=$(echo cache/*.libone.so) two=$(echo cache/*.libtwo.so)

# Another object's sound entry, a pipe that nobody writes, a folder and a link.
rm "$one" && cp -p "$two" "$one" && check_run
rm "$one" && mkfifo "$one" && check_run
rm "$one" && mkdir "$one" && check_run
echo precious >precious
rmdir "$one" && ln -s ../precious "$one" && check_run
[[ $(<precious) == precious ]] || fail "a link in the cache was written through"

# Its last words locate the tables. This keeps the stamp, as a fault of the disk would.
touch -r "$one" stamped
change_bytes "$one" $(($(stat -c %s "$one") - 16)) '\377\377\377\177\377\377\377\177\377\377\377\177'
touch -r stamped "$one"
ln "$one" damaged
check_run
[[ ! $one -ef damaged ]] || fail "an entry that points outside itself is still used"

# Stale: a library is written over in place, with its size and time kept.
entries=$(find cache -type f | wc -l)
cp -p libone.so kept && cat kept >libone.so && touch -r kept libone.so
check_run
(($(find cache -type f | wc -l) == entries + 1)) || fail "a changed library keeps its old entry"

# The folder goes between the helper's writing an entry and the runtime's opening it.
copy_tree tree
helper=$PWD/tree/libexec/cloison/cloison-helper
mv "$helper" "$helper.real"
printf '#!/bin/bash\n%q "$@" && rm -rf %q\n' "$helper.real" "$PWD/cache" >"$helper"
chmod +x "$helper"
rm -r cache
expect_output compartments tree/bin/cloison run ./main

# No entry fits.
(ulimit -f 100 && expect_output compartments cloison run ./main)
[[ -z $(find cache -name '*libc.so*') ]] || fail "part of an entry is left"

need other-user
mv "$helper.real" "$helper"
tree/bin/cloison run ./main
chmod -R go+rX "$SCRATCH"
as_nobody tree/bin/cloison run cat /proc/self/maps >maps
! grep -F "$PWD/cache" maps || fail "another user's entries are used"
