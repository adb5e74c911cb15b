#!/bin/bash
# Variadic calls arrive whole: direct, through a pointer and as a va_list, with zero to nine
# doubles, and with a thousand arguments.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=13 one-two=12
