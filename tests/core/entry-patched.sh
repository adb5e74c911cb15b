#!/bin/bash
# A program may write a jump of 5, 12 or 14 bytes over a function's entry, and call the original by a
# relocated copy of its first instructions. The patch is seen by the PLT, the GOT and a pointer, and
# from within the library; and its neighbours are not harmed.
source "$(dirname "$0")/../lib.sh"
ways='lazy no-plt hardened' check_each_way main-one one-main
