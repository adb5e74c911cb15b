#!/bin/bash
# The caller gets its callee-saved registers and its stack pointer back, even from a callee that
# overwrites them all.
source "$(dirname "$0")/../lib.sh"
sources=registers ways="lazy no-plt fixed split" arguments=saved check_each_way main-one=13
