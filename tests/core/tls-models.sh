#!/bin/bash
# Program and library share a thread-local variable under every TLS model, and each thread has
# its own.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=6
ways=lazy compile_with=-mtls-dialect=gnu2 check_each_way main-one=6
