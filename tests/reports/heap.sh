#!/bin/bash
# For a use after free through wrappers, each of the three stacks has AddressSanitizer's lines.
source "$(dirname "$0")/../lib.sh"

sources=heap
source "$HERE/reports.sh"

# lines_after PATTERN FILE: the lines of heap.cc in the stack that follows that heading.
lines_after() {
    sed -En "/$1/,/^$|^cloison:   [a-z]/{s/.*heap\.cc:([0-9]+).*/\1/p}" "$2" | xargs
}

check_lines() {
    local pair theirs
    for pair in 'allocated by/allocated by' 'freed by/freed by' 'READ of size/used by'; do
        theirs=$(lines_after "${pair%/*}" "$SCRATCH/sanitizer.err")
        [[ $theirs == *' '* && $(lines_after "^cloison:   ${pair#*/}" failure.err) == "$theirs" ]] ||
            fail "after '${pair#*/}', AddressSanitizer has the lines $theirs"
    done
    grep -q ' store::allocate(unsigned long) at ' failure.err
}

check_heaps() {
    stops cloison run --heap colored ./main 40
    check_lines
    stops cloison run --heap quarantine ./main 200000
    check_lines
    [[ $way == lazy ]] && has keys && has guard-regions || return 0
    echo '{"compartments": {"two": {"libraries": ["libtwo.so"], "confined": true}}}' >policy.json
    stops cloison run --heap colored --policy policy.json ./main 40
    check_lines
}

(
    mkdir sanitized && cd sanitized
    compile_with='-g -fsanitize=address' link_with=-fsanitize=address build_way fixed
    expect_failure heap-use-after-free ./main 40 2>/dev/null
    mv failure.err "$SCRATCH/sanitizer.err"
)
ways='lazy fixed clang' each_way check_heaps
