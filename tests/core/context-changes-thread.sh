#!/bin/bash
# A coroutine that is suspended with crossings open goes on in another thread, after the first has
# ended.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=30 one-two=10 two-main=10 main-two=20
