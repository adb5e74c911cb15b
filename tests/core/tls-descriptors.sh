#!/bin/bash
# A TLS descriptor's call keeps the vector registers, although it crosses into the allocator.
source "$(dirname "$0")/../lib.sh"
ways=lazy compile_with=-mtls-dialect=gnu2 check_each_way main-plugin=2
