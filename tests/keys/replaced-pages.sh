#!/bin/bash
# As natively, no thread finds a gap while mmap replaces pages.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
expect_output reached ./main
for property in confined private; do
    protect one $property
    allowed
done
