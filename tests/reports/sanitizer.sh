#!/bin/bash
# Under Cloison, AddressSanitizer's report has the lines that it has natively, and the same summary.
source "$(dirname "$0")/../lib.sh"

sources=heap
source "$HERE/reports.sh"

# The summary, and the test's own lines in each stack.
digest() {
    grep -Eo '^SUMMARY.*|^(READ|freed by|previously allocated)|heap\.cc:[0-9]+' failure.err
}

check_report() {
    local thread
    for thread in '' thread; do
        expect_failure heap-use-after-free ./main 40 $thread 2>/dev/null
        digest >native.digest
        (($(grep -c heap.cc native.digest) >= 10)) || fail "natively, few lines: $(cat failure.err)"
        expect_failure heap-use-after-free cloison run ./main 40 $thread 2>/dev/null
        digest | diff -u native.digest - >&2 || fail "$(cat failure.err)"
    done
}

compile_with='-g -fsanitize=address -fno-omit-frame-pointer' link_with=-fsanitize=address \
    ways='fixed clang' each_way check_report
