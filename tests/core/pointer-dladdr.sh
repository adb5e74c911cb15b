#!/bin/bash
# dladdr names the true function and file behind a pointer.
source "$(dirname "$0")/../lib.sh"

link_with=-rdynamic check_each_way main-one=1
