#!/bin/bash
# A program builds its own longjmp from dl_c18n_unwind_trusted_stack.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

sources=trusted-stack run_with="--policy $GRANT" arguments=unwind ways=$FEW_WAYS \
    check_each_way main-one=5 one-two=3 two-main=3 main-two=2
