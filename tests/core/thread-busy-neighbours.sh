#!/bin/bash
# While other threads cross, a program can change its group, which the C library does by signalling
# each of them, and can exit.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS ends_with=3 check_each_way main-one one-two two-main
