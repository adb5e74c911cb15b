#!/bin/bash
# A thread that is older than a plugin can call it, also in a program that takes a protection key
# for itself.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=1 one-main=1 main-plugin=1 plugin-two=1
