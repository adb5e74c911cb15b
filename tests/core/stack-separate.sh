#!/bin/bash
# Each compartment has a stack of its own on each thread, and a call back into a compartment goes on
# below its open frames.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one one-two two-main main-two
