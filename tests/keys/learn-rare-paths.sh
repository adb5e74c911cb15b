#!/bin/bash
# A learned policy covers a library's exit, its locales and locks, its other ways to open the same files, and the callbacks in its options.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
build_way lazy

touch data other secret
cloison learn -o policy.json -- ./main plain >/dev/null
for input in locale complain data wake quit; do
    allowed "$input"
done
stopped "reading the path $PWD/secret" other
stopped 'the system call socket' socket
stopped 'executing unlink' remove
