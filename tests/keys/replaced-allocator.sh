#!/bin/bash
# A library's own malloc leaves nothing in the vector registers for a confined caller. The loader's
# call of it keeps them, for a TLS descriptor.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check() {
    protect one confined
    amend '.compartments["libtwo.so"] = {deputy: true}'
    reaches_unguarded
    expect_output cleared guarded
    amend '.compartments["libplugin.so"] = {confined: true}'
    amend ".shares = [$(share libplugin.so rw libtwo.so heap)]"
    allowed descriptor
}
compile_with='-fno-builtin -mtls-dialect=gnu2' each_way check
