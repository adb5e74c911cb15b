#!/bin/bash
# A third of the tests of the core, with their libraries confined.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

confine_core '[a-c]*'
