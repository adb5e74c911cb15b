#!/bin/bash
# A virtual call crosses to the compartment that defines the method, through thunks too, and does
# not cross inside it.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=23 one-main=5 one-two=20
