#!/bin/bash
# A jump that bypasses the C library, from a callback or from a library, is noticed at the next
# crossing: later calls cross from the right compartment, and nothing piles up.
source "$(dirname "$0")/../lib.sh"

for jumper in callback library; do
    returns=two-main=100000
    [[ $jumper == callback ]] || returns=two-main=0
    ways=$FEW_WAYS arguments=$jumper check_each_way main-one=100003 one-two=100000 main-two=2 $returns
done
