#!/bin/bash
# A call within a library skips its PLT and the function's entry. It still reaches whatever takes the
# function's place: an interposer, a hook in the GOT, or a patch by mprotect or by /proc/self/mem.
source "$(dirname "$0")/../lib.sh"

check_replacements() {
    arguments=entry check_program main-one one-main=2
    arguments=slot check_program main-one one-main=3
}
ways='lazy no-plt hardened' each_way check_replacements
ways=hardened compile_with=-DTHROUGH_PROC each_way check_replacements
