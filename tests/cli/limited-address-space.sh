#!/bin/bash
# The stacks' reservations give way to a limit on memory, set before the start or after it.
source "$(dirname "$0")/../lib.sh"
same_as_native sh -c 'ulimit -v 400000; /bin/echo lowered'
(ulimit -v 200000 && same_as_native /bin/echo limited)
(set_stack_limit unlimited && ulimit -v 2000000 && same_as_native /bin/echo unlimited stack)
