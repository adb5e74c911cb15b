#!/bin/bash
# System calls are seen in code with no unwind table, whatever holds their number, and need little
# stack. So a child that is started as by Go's os/exec is followed, and leaves its parent's handlers
# alone. A handler may return through code of its own. Constants that read as system calls stay as
# they are.
source "$(dirname "$0")/../lib.sh"

ways='lazy fixed clang' link_with=-s check_each_way main-one

need syscall-dispatch
echo '{"syscalls": [{"subject": "main", "allow": ["*"], "direct": true}]}' >filtered.json
ways=lazy run_with="--policy $PWD/filtered.json" check_each_way main-one
