#!/bin/bash
# A program that is started by naming the system's loader, which looks like a static program, still
# has compartments. So does one with an audit module of the user's.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
loader=/lib64/ld-linux-x86-64.so.2
expect_output compartments cloison run $loader ./main
expect_output compartments cloison run env $loader --library-path . ./main
expect_output "$(ldd ./main | grep -c libone)" cloison run sh -c 'ldd ./main | grep -c libone'

gcc -shared -fPIC -xc - -o auditor.so <<'EOF'
#include <link.h>
#include <string.h>
#include <unistd.h>
unsigned la_version(unsigned offered) { return offered; }
unsigned la_objopen(struct link_map *map, long list, void *cookie)
{
    return strstr(map->l_name, "libone") && write(1, "audited\n", 8) < 0;
}
EOF
LD_AUDIT=$PWD/auditor.so expect_output $'audited\ncompartments' cloison run ./main
