#!/bin/bash
# Each rule of Morello that Cloison relies on holds, and each fault is precise.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

build_image morello image "$HERE/morello.S"
boot morello image
