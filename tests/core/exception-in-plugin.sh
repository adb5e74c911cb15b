#!/bin/bash
# A plugin catches an exception during its start-up and throws one to the program, also after it has
# been closed and opened again.
source "$(dirname "$0")/../lib.sh"

check_each_way main-plugin=3 plugin-one=6 one-two=6 two-plugin=6
