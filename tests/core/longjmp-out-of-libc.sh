#!/bin/bash
# A jump leaves a callback of the C library, on any thread, and the C library can be called again.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=204 one-two=200 main-two=4 libc-main=200..
