#!/bin/bash
# Running out of stack, memory or mappings ends in a message that names the cause and the remedy.
source "$(dirname "$0")/../lib.sh"

SEGFAULT=139
build_way lazy
set_stack_limit 2048

overflow='^cloison: stack overflow in'
expect_status $SEGFAULT "$overflow libone.so: 20[0-9]{2} KiB .*; raise ulimit -s" cloison run ./main stack
grep -q 'chain of calls: .*main -> libone.so$' failure.err
expect_status $SEGFAULT "$overflow libone.so: .* thread's stack size" cloison run ./main thread
expect_status $SEGFAULT "$overflow (main|libone.so): .* depth of [0-9]{6};" cloison run ./main crossings
(ulimit -v 1000000 && expect_status $SEGFAULT "$overflow .* Trusted Stack is full at .* 409[0-9];" \
    cloison run ./main crossings)
expect_status $SEGFAULT "$overflow" cloison run --heap colored --stats stats.json ./main stack
check_json stats.json '.transitions > 0'

# Other faults get no message, and the program does not see the stack that the message needs.
ends_with=$SEGFAULT same_as_native ./main null
same_as_native ./main query
same_as_native ./main handler

stack='^cloison: cannot make a stack of [0-9]+ KiB for libone.so: the process is out of'
(ulimit -v 1000000 && expect_status 125 "$stack memory; raise ulimit -v" cloison run ./main memory)
need mappings-below 5000000
expect_status 125 "$stack mappings; raise vm.max_map_count" cloison run ./main mappings
