#!/bin/bash
# A policy over 16 MiB, or nested past 32 levels, is refused.
source "$(dirname "$0")/policy.sh"

build_driver canonical
printf '{}%*s' $((16 * 1024 * 1024 - 2)) '' >large.json
./canonical large.json
echo >>large.json
expect_failure '^large.json:1:1: .*larger than 16 MiB' ./canonical large.json
expect_failure 'larger than 16 MiB' ./canonical <(yes ' ')

repeat() { printf '%*s' "$2" '' | tr ' ' "$1"; }
refuses "$(repeat '[' 32)$(repeat ']' 32)" 1:1 'expected object'
refuses "$(repeat '[' 33)$(repeat ']' 33)" 1:33 'nested more than 32 levels'
refuses "$(repeat '[' 100000)" 1:33 'nested more than 32 levels'
echo "{\"comment\": \"$(repeat '[' 99)\"}" >brackets.json
./canonical brackets.json
