#!/bin/bash
# Globs match as fnmatch does, through the index too, and never in exponential time.
source "$(dirname "$0")/policy.sh"

build_driver globs
./globs
