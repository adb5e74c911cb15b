#!/bin/bash
# A signal handler turns a fault two libraries deep into an exception, as the runtimes of Ada and
# other languages do.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS compile_with=-fnon-call-exceptions check_each_way main-one=23 one-two=20 two-one=20 \
    main-two=3 two-main=0..20
