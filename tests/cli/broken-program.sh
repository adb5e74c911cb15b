#!/bin/bash
# A program file that is cut short or damaged is refused by name.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

HEADERS_OFFSET=32 HEADER_SIZE=54 HEADER_COUNT=56
for size in 4 20 63 64 200 800 5000; do
    head -c $size /bin/echo >cut-$size
    chmod +x cut-$size
    expect_refusal 126 cut-$size cloison run ./cut-$size ran
done
for field in $((HEADERS_OFFSET + 4)) $HEADER_SIZE $HEADER_COUNT; do
    cp /bin/echo damaged
    change_bytes damaged "$field" '\xff\xff'
    expect_refusal 126 damaged cloison run ./damaged ran
done

echo 'int number;' | gcc -xc -c - -o object.o
chmod +x object.o
expect_refusal 126 object.o cloison run ./object.o
