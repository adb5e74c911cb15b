#!/bin/bash
# A function has one address, whoever takes it and however.
source "$(dirname "$0")/../lib.sh"

link_with=-rdynamic check_each_way main-one=3 main-two=1
