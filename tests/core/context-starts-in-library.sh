#!/bin/bash
# A coroutine whose function is in a library starts in that library's compartment with all its
# arguments. With no link, its end is the program's.
source "$(dirname "$0")/../lib.sh"

check_each_way one-two=2 main-two=1 main-one=0..2
