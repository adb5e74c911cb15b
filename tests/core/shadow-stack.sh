#!/bin/bash
# A program that asks for a shadow stack, as the loader may from glibc 2.39, is told that it gets
# none. It would stop at the first crossing.
source "$(dirname "$0")/../lib.sh"

check_notice() {
    cloison run -- ./main 2>messages || fail "status $?: $(cat messages)"
    grep -q '^cloison: ./main runs without the shadow stack' messages || fail "it said: $(cat messages)"
}
ways=lazy each_way check_notice
