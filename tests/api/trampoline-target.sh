#!/bin/bash
# dl_c18n_get_trampoline_target needs no grant, sees through the contents of a PLT slot, and gives
# zero for an address outside any trampoline.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

ways=lazy check_each_way main-one=1
