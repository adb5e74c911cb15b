#!/bin/bash
# pkg-config gives the flags for the C interface, wherever the tree is.
source "$(dirname "$0")/../lib.sh"

source "$HERE/packaging.sh"

make_built install PREFIX="$PWD/first"
mv first moved
export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs cloison)
gcc -o main -include cloison.h -include stdio.h -x c - "${flags[@]}" \
    -Wl,-rpath,"$(pkg-config --variable=libdir cloison)" <<<'int main() { puts(cloison_current()); }'
expect_output main moved/bin/cloison run ./main
expect_output "cloison $(pkg-config --modversion cloison)" cloison --version
check_json "$(pkg-config --variable=policy_schema cloison)" '.properties | has("acls")'
