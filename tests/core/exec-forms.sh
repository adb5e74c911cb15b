#!/bin/bash
# Each form of exec starts a compartmentalized program that sees the arguments, environment, signal
# mask and ignored signals that it was given. One that fails returns its error.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS each_way same_as_native ./main
