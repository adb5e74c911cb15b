#!/bin/bash
# A program with file capabilities is refused, like a set-uid one, for a user who would gain them.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

need other-user
need file-capabilities
copy_tree tree
cp /bin/echo capable
chmod -R go+rX "$SCRATCH"
# Revision 2, effective, with CAP_NET_BIND_SERVICE permitted.
python3 -c 'import os, struct
os.setxattr("capable", "security.capability", struct.pack("<5I", 0x2000001, 1 << 10, 0, 0, 0))'

expect_refusal 126 capabilities as_nobody tree/bin/cloison run ./capable ran
