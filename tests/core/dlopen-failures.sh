#!/bin/bash
# A dlopen or a dlsym that fails says what it says natively and leaves the caller in its
# compartment.
source "$(dirname "$0")/../lib.sh"

link_with=-Wl,-z,lazy compile_with=-fplt check_each_way main-one=4 one-two=3 two-main=3 main-plugin=1 plugin-two=1
