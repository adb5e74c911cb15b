#!/bin/bash
# A library in a new namespace, with a second C library, has its own state and its own
# compartment.
source "$(dirname "$0")/../lib.sh"

check_each_way main-plugin=4 plugin-main=4
