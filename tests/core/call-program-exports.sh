#!/bin/bash
# The program's own calls of what it exports pass no gate. A plugin's calls still cross, whether
# they go by the PLT, by an address that it has taken, or by dlsym, and they see a patch.
source "$(dirname "$0")/../lib.sh"

check() {
    check_program main-plugin=2 plugin-main
    expect_output '12 0 0' cloison run ./main counting
}
ways='lazy fixed clang' each_way check
