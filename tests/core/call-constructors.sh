#!/bin/bash
# Constructors and destructors run in the native order, with their arguments, each in the
# compartment that owns it.
source "$(dirname "$0")/../lib.sh"

arguments=word check_each_way one-two=4 main-one=3
