#!/bin/bash
# A library catches what its callback throws, and then returns, rethrows, throws something else or
# hands the exception to another thread. Older crossings stay open.
source "$(dirname "$0")/../lib.sh"

# Unless they are inlined, libone uses the program's copies of two functions of exception_ptr.
check_each_way main-one=8 one-two=10 two-main=6 main-two=2 one-main=0..2
