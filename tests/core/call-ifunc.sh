#!/bin/bash
# A call to an IFUNC crosses to the compartment of the function that its resolver chose.
source "$(dirname "$0")/../lib.sh"

# Binding may also run a resolver from the compartment that is calling.
check_each_way main-one=200..204 one-two=200..201 main-two=50
