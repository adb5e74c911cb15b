#!/bin/bash
# A function that needs none of its caller's saved registers gets zeros there, and its caller gets
# zeros where the C library has left something. A register that it sets afterwards is a result.
source "$(dirname "$0")/../lib.sh"
ways=$FEW_WAYS check_each_way main-one=6 one-two=2
