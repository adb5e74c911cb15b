#!/bin/bash
# A tail call passes on its stack arguments though rbp no longer leads to the trusted frame.
source "$(dirname "$0")/../lib.sh"

ways=lazy check_each_way main-one=3 one-two=3
