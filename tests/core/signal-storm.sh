#!/bin/bash
# Tight loops of library calls on two threads compute the right results under a fast timer whose
# handler also calls libraries.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one one-two two-main one-main=0..
