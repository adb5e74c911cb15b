#!/bin/bash
# Cancelling a C++ thread runs the destructors of its locals and thread-local objects, and passes
# through catch (...).
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=1 one-two=4 two-main=1 main-two=2
