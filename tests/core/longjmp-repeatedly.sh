#!/bin/bash
# A callback jumps out over two libraries a million times, in constant space.
source "$(dirname "$0")/../lib.sh"

ways="lazy hardened split" check_each_way main-one=1000002 one-two=1000000 two-main=1000000 \
    main-two=2
