#!/bin/bash
# A call through a result of dlsym or dlvsym crosses, and data is found where it is.
source "$(dirname "$0")/../lib.sh"

link_with=-rdynamic check_each_way main-one=10 main-two=10 two-one=10 main-libc=1000..
