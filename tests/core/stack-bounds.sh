#!/bin/bash
# pthread_getattr_np describes the stack of the compartment that asks, on every kind of thread.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 8192
ways=$FEW_WAYS check_each_way main-one=3 one-two=3
