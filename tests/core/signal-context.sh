#!/bin/bash
# A handler sees the registers of the library code that faulted or trapped, and its changes to them
# and to the mask take effect. The red zone and vector registers survive.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=4 main-two=4 one-main=0..4
