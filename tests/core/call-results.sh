#!/bin/bash
# Results of every class come back whole.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=9
