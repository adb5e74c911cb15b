#!/bin/bash
# An interpreter that asks the kernel whether it may run a file (AT_EXECVE_CHECK) gets the kernel's
# answer, whatever is in the file.
source "$(dirname "$0")/../lib.sh"

echo 'print(1)' | tee allowed >forbidden
chmod +x allowed
ways=lazy each_way same_as_native ./main ../allowed ../forbidden ../absent
