#!/bin/bash
# A set-uid or set-gid program, for which the system's loader would ignore Cloison, is refused, also
# when a compartmentalized program executes it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

need set-uid
cp /usr/bin/id as-user
cp /usr/bin/id as-group
chown $NOBODY:$NOBODY as-user as-group
chmod u+s as-user
chmod g+s as-group

expect_refusal 126 'set-?(uid|user)' cloison run ./as-user
expect_refusal 126 'set-?(gid|group)' cloison run ./as-group
expect_refusal 126 'set-?(uid|user)' cloison run env ./as-user
echo "#!$PWD/as-user" >script
chmod +x script
expect_refusal 126 'set-?(uid|user)' cloison run ./script
expect_output $NOBODY cloison run --no-follow env ./as-user -u

# Where the bits have no effect, the program is followed like any other.
cp /usr/bin/grep reader
chown $NOBODY:$NOBODY reader
chmod ug+s reader
follows=(./reader -q libcloison-rtld /proc/self/maps)
expect_output '' cloison run setpriv --no-new-privs "${follows[@]}"
need mount-namespace
# shellcheck disable=SC2016 # The inner shell expands them.
expect_output '' unshare --mount sh -c 'mount --bind -o nosuid "$0" "$0" && cd "$0" && exec "$@"' "$PWD" \
    cloison run env "${follows[@]}"
